package openbone

import android.annotation.SuppressLint
import android.content.Context
import android.graphics.Bitmap
import android.graphics.Color
import android.net.Uri
import android.os.Handler
import android.os.Looper
import android.util.AttributeSet
import android.webkit.JavascriptInterface
import android.webkit.RenderProcessGoneDetail
import android.webkit.WebView
import android.webkit.WebViewClient
import android.widget.FrameLayout
import org.json.JSONArray
import org.json.JSONObject

/** An input of the running state machine. [value] is a Boolean, a Double or a String, and null for a trigger. */
data class OpenBoneInput(val name: String, val type: String, val value: Any?)

/** What the document holds, and the size of its artboard. */
data class OpenBoneInfo(
    val animations: List<String>,
    val stateMachines: List<String>,
    val skins: List<String>,
    val inputs: List<OpenBoneInput>,
    val width: Double,
    val height: Double,
)

/** An event from an animation's key, a listener or a script. */
data class OpenBoneEvent(val name: String, val time: Double, val int: Int, val float: Double, val string: String)

/** A layer of the state machine entered a state. */
data class OpenBoneStateChange(val layer: String, val from: String?, val to: String)

/**
 * Plays an OpenBone package from the app's assets. Use it on the main thread, where it also calls back.
 * Commands wait until the player is ready.
 */
@SuppressLint("SetJavaScriptEnabled")
class OpenBoneView @JvmOverloads constructor(context: Context, attrs: AttributeSet? = null) :
    FrameLayout(context, attrs) {
    var onReady: ((OpenBoneInfo) -> Unit)? = null
    var onEvent: ((OpenBoneEvent) -> Unit)? = null
    var onStateChange: ((OpenBoneStateChange) -> Unit)? = null
    var onInputs: ((List<OpenBoneInput>) -> Unit)? = null
    var onError: ((String) -> Unit)? = null

    var isReady = false
        private set

    private val mainThread = Handler(Looper.getMainLooper())
    private val waiting = mutableListOf<JSONObject>()
    private var isDestroyed = false
    private var loadedName: String? = null
    private var webView = addWebView()

    /** Loads `assets/openbone/NAME/index.html`. */
    fun load(name: String) {
        loadedName = name
        isReady = false
        webView.loadUrl("file:///android_asset/openbone/${Uri.encode(name)}/index.html")
    }

    fun setInput(name: String, value: Boolean) = send("setInput", "name" to name, "value" to value)

    fun setInput(name: String, value: Number) {
        // JSON has no NaN. The player answers a missing value with an error.
        send("setInput", "name" to name, "value" to value.takeIf { it.toDouble().isFinite() })
    }

    fun setInput(name: String, value: String) = send("setInput", "name" to name, "value" to value)

    fun fire(name: String) = send("fire", "name" to name)

    /** Resumes. With an [animation], it also leaves the state machine and plays that. */
    @JvmOverloads
    fun play(animation: String? = null, loop: Boolean = true) = send("play", "animation" to animation, "loop" to loop)

    fun pause() = send("pause")

    /** Null is the default skin. */
    fun setSkin(name: String?) = send("setSkin", "name" to name)

    /** Null is the first state machine. */
    @JvmOverloads
    fun useStateMachine(name: String? = null) = send("useStateMachine", "name" to name)

    /** The answer comes to [onInputs]. */
    fun getInputs() = send("getInputs")

    fun setMuted(muted: Boolean) = send("setMuted", "muted" to muted)

    /** A null [bus] is the master. */
    fun setBusMuted(bus: String?, muted: Boolean) = send("setBusMuted", "bus" to bus, "muted" to muted)

    fun toggleBusMuted(bus: String?) = send("setBusMuted", "bus" to bus, "muted" to "toggle")

    /** Call it from the activity's `onPause`. */
    fun onPause() = webView.onPause()

    /** Call it from the activity's `onResume`. */
    fun onResume() = webView.onResume()

    /** Frees the WebView, for good. */
    fun destroy() {
        isDestroyed = true
        removeWebView()
    }

    private fun addWebView(): WebView {
        val view = WebView(context)
        view.setBackgroundColor(Color.TRANSPARENT)
        view.settings.javaScriptEnabled = true
        view.addJavascriptInterface(Channel(), "OpenBoneHost")
        view.setWebViewClient(Client())
        addView(view, LayoutParams(LayoutParams.MATCH_PARENT, LayoutParams.MATCH_PARENT))
        return view
    }

    private fun removeWebView() {
        isReady = false
        removeView(webView)
        webView.destroy()
    }

    private fun send(type: String, vararg fields: Pair<String, Any?>) {
        val command = JSONObject().put("type", type)
        for ((key, value) in fields) command.putOpt(key, value)
        if (isReady) deliver(command) else if (!isDestroyed) waiting.add(command)
    }

    private fun deliver(command: JSONObject) {
        webView.evaluateJavascript("OpenBone.receive(${JSONObject.quote(command.toString())})", null)
    }

    private fun receive(message: JSONObject) {
        when (message.optString("type")) {
            "ready" -> {
                isReady = true
                waiting.forEach(::deliver)
                waiting.clear()
                onReady?.invoke(message.toInfo())
            }
            "event" -> onEvent?.invoke(message.toEvent())
            "stateChange" -> onStateChange?.invoke(message.toStateChange())
            "inputs" -> onInputs?.invoke(message.toInputs())
            "error" -> onError?.invoke(message.optString("message"))
        }
    }

    private inner class Channel {
        /** The WebView calls this on a thread of its own. */
        @JavascriptInterface
        fun postMessage(json: String) {
            mainThread.post { if (!isDestroyed) receive(JSONObject(json)) }
        }
    }

    @Suppress("OVERRIDE_DEPRECATION")
    private inner class Client : WebViewClient() {
        override fun onPageStarted(view: WebView?, url: String?, favicon: Bitmap?) {
            isReady = false
        }

        /** No other page may get hold of the channel. */
        override fun shouldOverrideUrlLoading(view: WebView?, url: String?) = true

        override fun onReceivedError(view: WebView?, code: Int, description: String?, url: String?) {
            onError?.invoke("cannot load $url: $description")
        }

        /** Unless this returns true, Android ends the whole app along with the page. */
        override fun onRenderProcessGone(view: WebView?, detail: RenderProcessGoneDetail?): Boolean {
            if (isDestroyed) return true
            // A page that ended before it was ready would only end again.
            val name = loadedName.takeIf { isReady }
            removeWebView()
            webView = addWebView()
            if (name != null) load(name) else onError?.invoke("the page's process has ended")
            return true
        }
    }
}

private fun <T> JSONArray.items(read: JSONArray.(Int) -> T): List<T> = List(length()) { read(it) }

private fun JSONObject.names(key: String): List<String> = getJSONArray(key).items { getString(it) }

private fun JSONObject.toInputs(): List<OpenBoneInput> = getJSONArray("inputs").items {
    val input = getJSONObject(it)
    val value = if (input.isNull("value")) null else input.get("value")
    OpenBoneInput(input.getString("name"), input.getString("type"), (value as? Number)?.toDouble() ?: value)
}

private fun JSONObject.toInfo() =
    OpenBoneInfo(names("animations"), names("stateMachines"), names("skins"), toInputs(), optDouble("width"), optDouble("height"))

private fun JSONObject.toEvent() =
    OpenBoneEvent(getString("name"), optDouble("time"), optInt("int"), optDouble("float"), optString("string"))

private fun JSONObject.toStateChange() =
    OpenBoneStateChange(getString("layer"), if (isNull("from")) null else getString("from"), getString("to"))
