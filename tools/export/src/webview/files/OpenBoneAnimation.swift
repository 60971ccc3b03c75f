import SwiftUI

/// An `OpenBoneView` for SwiftUI. `inputs` are sent whenever they change; for the other commands, keep the view that
/// `configure` is given.
public struct OpenBoneAnimation: UIViewRepresentable {
    public final class Coordinator {
        var name: String?
        var inputs: [String: OpenBoneValue] = [:]
    }

    private let name: String
    private let inputs: [String: OpenBoneValue]
    private let configure: (OpenBoneView) -> Void

    /// `configure` is called once, before the package loads. Set the view's callbacks there.
    public init(
        _ name: String,
        inputs: [String: OpenBoneValue] = [:],
        configure: @escaping (OpenBoneView) -> Void = { _ in }
    ) {
        self.name = name
        self.inputs = inputs
        self.configure = configure
    }

    public func makeCoordinator() -> Coordinator { Coordinator() }

    public func makeUIView(context: Context) -> OpenBoneView {
        let view = OpenBoneView(frame: .zero)
        configure(view)
        return view
    }

    public func updateUIView(_ view: OpenBoneView, context: Context) {
        let sent = context.coordinator
        if sent.name != name {
            sent.name = name
            sent.inputs = [:]
            view.load(name)
        }
        for (input, value) in inputs where sent.inputs[input] != value {
            switch value {
            case .bool(let flag): view.setInput(input, flag)
            case .number(let number): view.setInput(input, number)
            case .string(let text): view.setInput(input, text)
            }
        }
        sent.inputs = inputs
    }
}
