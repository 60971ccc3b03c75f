//! Source files that make a port of a runtime in another language.

/// The line that parts an adapter's protocol loop from its calls into upstream's runtime.
const DIVIDER: &str = "// ---- The runtime: all below this line is particular to it. ----\n\n";

/// The adapter for one language.
#[derive(Clone, Copy, Debug)]
pub struct Adapter {
    /// One file that drives upstream's port.
    pub source: &'static str,
    /// How the lines that import upstream's names begin.
    import: &'static str,
    /// What a new port has below the [`DIVIDER`].
    starter: &'static str,
}

impl Adapter {
    /// For `runtimes/java`.
    pub const JAVA: Self = Self {
        source: include_str!("../adapter/java/Adapter.java"),
        import: "import com.openbone.",
        starter: include_str!("../adapter/java/Starter.java"),
    };

    /// For `runtimes/csharp`.
    pub const CSHARP: Self = Self {
        source: include_str!("../adapter/csharp/Adapter.cs"),
        import: "using OpenBone;",
        starter: include_str!("../adapter/csharp/Starter.cs"),
    };

    /// One file that needs nothing of upstream's: the same loop, around a runtime that only poses bones.
    pub fn starter(&self) -> String {
        let lines = self.source.split_inclusive('\n').filter(|it| !it.starts_with(self.import));
        let protocol_loop = lines.take_while(|line| line.trim_end() != DIVIDER.trim_end());
        protocol_loop.chain([DIVIDER, self.starter]).collect()
    }
}
