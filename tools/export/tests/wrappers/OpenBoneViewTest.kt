// Plays the page's part against OpenBoneView. The classes in android/ are our stand-ins for those of Android's API 36.

package openbone

import android.content.Context
import android.webkit.JavascriptInterface
import android.webkit.WebView
import org.json.JSONObject
import org.json.JSONTokener

private const val PAGE = "file:///android_asset/openbone/fox/index.html"
private const val NAME = "\"');\\ 狐\n"
private const val READY = """{"type": "ready", "animations": ["a"], "stateMachines": [], "skins": ["s"], "width": 4, "height": 3,
    "inputs": [{"name": "n", "type": "number", "value": 1}, {"name": "t", "type": "trigger", "value": null}]}"""

private fun expect(expected: Any?, actual: Any?) = check(expected == actual) { "expected $expected, but got $actual" }

private fun WebView.say(json: String) {
    check(settings.javaScriptEnabled)
    val channel = channels.getValue("OpenBoneHost")
    val method = channel.javaClass.getMethod("postMessage", String::class.java)
    check(method.isAnnotationPresent(JavascriptInterface::class.java))
    method.isAccessible = true
    method.invoke(channel, json)
}

/** The commands since the last time. */
private fun WebView.commands(): List<Map<Any?, Any>> {
    val literals = calls.map { it.removeSurrounding("OpenBone.receive(", ")") }
    calls.clear()
    return literals.map { literal ->
        val json = JSONObject(JSONTokener(literal).nextValue() as String)
        json.keys().asSequence().associateWith { json.get(it as String) }
    }
}

private fun command(type: String, vararg fields: Pair<String, Any>) = mapOf("type" to type, *fields)

private fun commandsWaitForReady() {
    val view = OpenBoneView(Context())
    val page = view.children.single()
    view.fire(NAME)
    view.load("fox")
    view.setInput("n", 0.5)
    expect(listOf(PAGE), page.calls)
    page.calls.clear()
    view.onReady = { view.pause() }
    page.say(READY)
    val early = listOf(command("fire", "name" to NAME), command("setInput", "name" to "n", "value" to 0.5))
    expect(early + command("pause"), page.commands())

    for ((send, expected) in listOf(
        { view.setInput("n", Double.NaN) } to command("setInput", "name" to "n"),
        { view.play("a", false) } to command("play", "animation" to "a", "loop" to false),
        { view.setSkin(null) } to command("setSkin"),
        { view.useStateMachine("m") } to command("useStateMachine", "name" to "m"),
        { view.getInputs() } to command("getInputs"),
        { view.setMuted(true) } to command("setMuted", "muted" to true),
        { view.toggleBusMuted("b") } to command("setBusMuted", "bus" to "b", "muted" to "toggle"),
    )) {
        send()
        expect(listOf(expected), page.commands())
    }
}

private fun messagesReachTheirCallbacks() {
    val view = OpenBoneView(Context())
    val heard = mutableListOf<Any>()
    val hear: (Any) -> Unit = { heard.add(it) }
    view.apply { onReady = hear; onEvent = hear; onStateChange = hear; onInputs = hear; onError = hear }
    with(view.children.single()) {
        say(READY)
        say("""{"type": "event", "name": "e", "time": 0.5, "int": 2, "float": null, "string": "s"}""")
        say("""{"type": "stateChange", "layer": "l", "from": null, "to": "idle"}""")
        say("""{"type": "inputs", "inputs": [{"name": "b", "type": "bool", "value": true}]}""")
        say("""{"type": "error", "message": "oh"}""")
        view.destroy()
        say(READY)
    }
    val inputs = listOf(OpenBoneInput("n", "number", 1.0), OpenBoneInput("t", "trigger", null))
    val expected = listOf(
        OpenBoneInfo(listOf("a"), listOf(), listOf("s"), inputs, 4.0, 3.0),
        OpenBoneEvent("e", 0.5, 2, Double.NaN, "s"),
        OpenBoneStateChange("l", null, "idle"),
        listOf(OpenBoneInput("b", "bool", true)),
        "oh",
    )
    expect(expected, heard)
}

private fun aPageWhoseProcessEndsStartsAgainOnlyIfItWasReady() {
    val view = OpenBoneView(Context())
    val errors = mutableListOf<String>()
    view.onError = { errors.add(it) }
    view.load("fox")
    view.children.single().say(READY)
    for (next in listOf(listOf(PAGE), listOf())) {
        val page = view.children.single()
        check(page.client.onRenderProcessGone(page, null))
        expect(listOf(PAGE, "destroy"), page.calls)
        expect(next, view.children.single().calls)
    }
    expect(1, errors.size)
}

fun main() {
    commandsWaitForReady()
    messagesReachTheirCallbacks()
    aPageWhoseProcessEndsStartsAgainOnlyIfItWasReady()
}
