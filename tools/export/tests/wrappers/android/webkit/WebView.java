package android.webkit;

import java.util.*;

/** Its fields are not Android's: they record what it was told. */
public class WebView {
    public static class WebSettings {
        private boolean javaScript;
        public boolean getJavaScriptEnabled() { return javaScript; }
        public void setJavaScriptEnabled(boolean flag) { javaScript = flag; }
    }

    public final Map<String, Object> channels = new HashMap<>();
    public final List<String> calls = new ArrayList<>();
    public WebViewClient client;
    private final WebSettings settings = new WebSettings();

    public WebView(android.content.Context context) {}
    public WebSettings getSettings() { return settings; }
    public void setBackgroundColor(int color) {}
    public void setWebViewClient(WebViewClient client) { this.client = client; }
    public void addJavascriptInterface(Object object, String name) { channels.put(name, object); }
    public void loadUrl(String url) { calls.add(url); }
    public void evaluateJavascript(String script, java.util.function.Consumer<String> callback) { calls.add(script); }
    public void onPause() {}
    public void onResume() {}
    public void destroy() { calls.add("destroy"); }
}
