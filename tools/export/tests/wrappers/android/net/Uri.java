package android.net;

public abstract class Uri {
    public static String encode(String text) { return text; }
}
