import SwiftUI

/// An `OpenBoneView` for SwiftUI. `inputs` are sent whenever they change; for the other commands, keep the view that
/// `configure` is given.
public struct OpenBoneAnimation: UIViewRepresentable {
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

    public func makeUIView(context: Context) -> OpenBoneView {
        let view = OpenBoneView(frame: .zero)
        configure(view)
        return view
    }

    public func updateUIView(_ view: OpenBoneView, context: Context) {
        if view.loaded?.name != name { view.load(name) }
        view.inputs = inputs
    }
}
