package android.webkit;

public class WebViewClient {
    public void onPageStarted(WebView view, String url, android.graphics.Bitmap favicon) {}
    public boolean onRenderProcessGone(WebView view, RenderProcessGoneDetail detail) { return false; }
    @Deprecated public boolean shouldOverrideUrlLoading(WebView view, String url) { return false; }
    @Deprecated public void onReceivedError(WebView view, int code, String description, String url) {}
}
