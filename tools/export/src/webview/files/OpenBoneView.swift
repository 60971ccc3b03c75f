import UIKit
import WebKit

/// The value of a state machine's input.
public enum OpenBoneValue: Decodable, Equatable {
    case bool(Bool)
    case number(Double)
    case string(String)

    public init(from decoder: Decoder) throws {
        let container = try decoder.singleValueContainer()
        if let value = try? container.decode(Bool.self) {
            self = .bool(value)
        } else if let value = try? container.decode(Double.self) {
            self = .number(value)
        } else {
            self = .string(try container.decode(String.self))
        }
    }
}

/// An input of the running state machine. A trigger has no value.
public struct OpenBoneInput: Decodable {
    public let name: String
    public let type: String
    public let value: OpenBoneValue?
}

/// What the document holds, and the size of its artboard.
public struct OpenBoneInfo: Decodable {
    public let animations: [String]
    public let stateMachines: [String]
    public let skins: [String]
    public let inputs: [OpenBoneInput]
    public let width: Double
    public let height: Double
}

/// An event from an animation's key, a listener or a script. A number that is not finite is nil.
public struct OpenBoneEvent: Decodable {
    public let name: String
    public let time: Double?
    public let int: Double?
    public let float: Double?
    public let string: String
}

/// A layer of the state machine entered a state.
public struct OpenBoneStateChange: Decodable {
    public let layer: String
    public let from: String?
    public let to: String
}

/// Plays an OpenBone package from the app's bundle. Commands wait until the player is ready.
public final class OpenBoneView: UIView, WKNavigationDelegate {
    public var onReady: ((OpenBoneInfo) -> Void)?
    public var onEvent: ((OpenBoneEvent) -> Void)?
    public var onStateChange: ((OpenBoneStateChange) -> Void)?
    public var onInputs: (([OpenBoneInput]) -> Void)?
    public var onError: ((String) -> Void)?
    public private(set) var isReady = false

    /// Values that are sent when they change, and again whenever the page starts.
    public var inputs: [String: OpenBoneValue] = [:] {
        didSet {
            if isReady { sendInputs(differingFrom: oldValue) }
        }
    }

    private(set) var loaded: (name: String, bundle: Bundle)?

    private let webView = WKWebView(frame: .zero, configuration: WKWebViewConfiguration())
    private var waiting: [String] = []

    public override init(frame: CGRect) {
        super.init(frame: frame)
        setUp()
    }

    public required init?(coder: NSCoder) {
        super.init(coder: coder)
        setUp()
    }

    /// Loads `OpenBone/NAME/index.html`.
    public func load(_ name: String, from bundle: Bundle = .main) {
        loaded = (name, bundle)
        isReady = false
        guard let page = bundle.url(forResource: "index", withExtension: "html", subdirectory: "OpenBone/\(name)") else {
            onError?("the bundle has no OpenBone/\(name)/index.html: add OpenBone as a folder reference")
            return
        }
        webView.loadFileURL(page, allowingReadAccessTo: page.deletingLastPathComponent())
    }

    public func setInput(_ name: String, _ value: Bool) { send("setInput", ["name": name, "value": value]) }

    public func setInput(_ name: String, _ value: Double) { send("setInput", ["name": name, "value": value]) }

    public func setInput(_ name: String, _ value: String) { send("setInput", ["name": name, "value": value]) }

    public func fire(_ name: String) { send("fire", ["name": name]) }

    /// Resumes. With an animation, it also leaves the state machine and plays that.
    public func play(_ animation: String? = nil, loop: Bool = true) {
        send("play", ["animation": animation, "loop": loop])
    }

    public func pause() { send("pause") }

    /// Nil is the default skin.
    public func setSkin(_ name: String?) { send("setSkin", ["name": name]) }

    /// Nil is the first state machine.
    public func useStateMachine(_ name: String? = nil) { send("useStateMachine", ["name": name]) }

    /// The answer comes to `onInputs`.
    public func getInputs() { send("getInputs") }

    public func setMuted(_ muted: Bool) { send("setMuted", ["muted": muted]) }

    /// A nil bus is the master.
    public func setBusMuted(_ bus: String?, _ muted: Bool) { send("setBusMuted", ["bus": bus, "muted": muted]) }

    public func toggleBusMuted(_ bus: String?) { send("setBusMuted", ["bus": bus, "muted": "toggle"]) }

    /// iOS ends the page's process when memory is short. A page that was not yet ready would only end again.
    public func webViewWebContentProcessDidTerminate(_ webView: WKWebView) {
        if isReady, let page = loaded {
            load(page.name, from: page.bundle)
        } else {
            onError?("the page's process has ended")
        }
    }

    private func setUp() {
        let channel = Channel()
        channel.view = self
        webView.configuration.userContentController.add(channel, name: "openbone")
        webView.navigationDelegate = self
        webView.isOpaque = false
        webView.backgroundColor = .clear
        webView.scrollView.isScrollEnabled = false
        webView.scrollView.contentInsetAdjustmentBehavior = .never
        webView.frame = bounds
        webView.autoresizingMask = [.flexibleWidth, .flexibleHeight]
        addSubview(webView)
    }

    private func send(_ type: String, _ fields: [String: Any?] = [:]) {
        var command = fields.compactMapValues { $0 }
        command["type"] = type
        guard JSONSerialization.isValidJSONObject(command),
            let data = try? JSONSerialization.data(withJSONObject: command)
        else {
            onError?("\(type): a number must be finite")
            return
        }
        waiting.append(String(decoding: data, as: UTF8.self))
        if isReady { deliver() }
    }

    private func sendInputs(differingFrom sent: [String: OpenBoneValue]) {
        for (name, value) in inputs where sent[name] != value {
            switch value {
            case .bool(let flag): setInput(name, flag)
            case .number(let number): setInput(name, number)
            case .string(let text): setInput(name, text)
            }
        }
    }

    private func deliver() {
        for json in waiting { webView.evaluateJavaScript("OpenBone.receive(\(json))", completionHandler: nil) }
        waiting.removeAll()
    }

    fileprivate func receive(_ json: Data) {
        let decoder = JSONDecoder()
        do {
            let envelope = try decoder.decode(Envelope.self, from: json)
            switch envelope.type {
            case "ready":
                isReady = true
                deliver()
                sendInputs(differingFrom: [:])
                onReady?(try decoder.decode(OpenBoneInfo.self, from: json))
            case "event": onEvent?(try decoder.decode(OpenBoneEvent.self, from: json))
            case "stateChange": onStateChange?(try decoder.decode(OpenBoneStateChange.self, from: json))
            case "inputs": onInputs?(envelope.inputs ?? [])
            case "error": onError?(envelope.message ?? "")
            default: break
            }
        } catch {
            onError?("cannot read the player's message: \(error)")
        }
    }
}

private struct Envelope: Decodable {
    let type: String
    let inputs: [OpenBoneInput]?
    let message: String?
}

/// WebKit holds on to its handler, which therefore must not hold on to the view.
private final class Channel: NSObject, WKScriptMessageHandler {
    weak var view: OpenBoneView?

    func userContentController(_ controller: WKUserContentController, didReceive message: WKScriptMessage) {
        if let json = message.body as? String { view?.receive(Data(json.utf8)) }
    }
}
