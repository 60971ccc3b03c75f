package android.widget;

import android.content.Context;
import android.webkit.WebView;

/** It stands for `View` and `ViewGroup` too, and holds WebViews only. */
public class FrameLayout {
    public static class LayoutParams {
        public static final int MATCH_PARENT = -1;
        public LayoutParams(int width, int height) {}
    }

    public final java.util.List<WebView> children = new java.util.ArrayList<>();
    private final Context context;

    public FrameLayout(Context context, android.util.AttributeSet attrs) { this.context = context; }
    public final Context getContext() { return context; }
    public void addView(WebView child, LayoutParams params) { children.add(child); }
    public void removeView(WebView child) { children.remove(child); }
}
