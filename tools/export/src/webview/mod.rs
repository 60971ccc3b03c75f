//! Packages that play a document in a WebView, with its state machines, scripts and sound.

mod page;
mod sound;
mod unshown;

use openbone_render::{AssetError, Assets, Fit};
use openbone_runtime::{Color, LoadError, Rig};

use self::page::escape;
use crate::Package;
use crate::names::upstream_name;
use crate::template::fill;

/// The first line of a player, and of its second part, as `tools/web/build.js` writes them.
const PLAYER_MARK: &str = "/*! openbone-player, bridge 1 */";
const SANDBOX_MARK: &str = "/*! openbone-player: the script sandbox */";

/// What shows the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Host {
    /// A browser, usually in a frame.
    Web,
    /// Android's `WebView`, from Kotlin.
    Android,
    /// `WKWebView`, from UIKit or SwiftUI.
    Ios,
    /// The `webview_flutter` package.
    Flutter,
}

/// What may differ between two packages of one document.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// What the folders are named after, instead of the document's name.
    pub name: Option<String>,
    /// The state machine to open with, instead of the first.
    pub state_machine: Option<String>,
    /// An animation to open with, instead of any state machine.
    pub animation: Option<String>,
    /// The skin to open with.
    pub skin: Option<String>,
    /// How the artboard is scaled to the view, instead of being contained in it.
    pub fit: Option<Fit>,
    /// What lies behind the animation, instead of the document's background.
    pub background: Option<Color>,
    /// Whether the view stays clear outside the artboard.
    pub clip: bool,
    /// Whether an image that is missing or damaged is only a warning, and the page draws a placeholder for it.
    pub placeholders: bool,
}

/// Why there is no package.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The document does not load.
    #[error(transparent)]
    Document(#[from] LoadError),
    /// The [`Options`] name something that the document lacks.
    #[error(transparent)]
    Unknown(#[from] openbone_runtime::Error),
    /// An image, font or sound is [forbidden](AssetError::is_refusal).
    #[error("{what}: {cause}")]
    Refused {
        /// Its kind and name.
        what: String,
        /// What is wrong with it.
        cause: AssetError,
    },
    /// An image is missing or damaged, and [`Options::placeholders`] is off.
    #[error("{what}: {cause}")]
    NoImage {
        /// Its kind and name.
        what: String,
        /// What is wrong with it.
        cause: AssetError,
    },
    /// The text is not a whole player.
    #[error("not an openbone-player.js as `node tools/web/build.js` writes it")]
    NotAPlayer,
}

/// The text of `openbone-player.js`.
#[derive(Clone, Copy)]
pub struct Player<'a> {
    whole: &'a str,
    without_sandbox: &'a str,
}

impl<'a> Player<'a> {
    /// Refuses any other script, and a player that a package has already cut short.
    pub fn new(script: &'a str) -> Result<Self, Error> {
        let parts = script.split_once(SANDBOX_MARK).filter(|_| script.starts_with(PLAYER_MARK));
        Ok(Self { whole: script, without_sandbox: parts.ok_or(Error::NotAPlayer)?.0 })
    }
}

/// What a host's package has of its own.
struct Kit {
    /// Where the wrapper looks for the folders of pages. None puts the page beside the README.
    root: Option<&'static str>,
    /// The README's instructions.
    steps: &'static str,
    sources: &'static [(&'static str, &'static str)],
}

impl Host {
    fn kit(self) -> Kit {
        match self {
            Self::Web => Kit {
                root: None,
                steps: include_str!("files/web.md"),
                sources: &[
                    ("openbone-embed.js", include_str!("files/openbone-embed.js")),
                    ("openbone-embed.d.ts", include_str!("files/openbone-embed.d.ts")),
                ],
            },
            Self::Android => Kit {
                root: Some("assets/openbone"),
                steps: include_str!("files/android.md"),
                sources: &[("OpenBoneView.kt", include_str!("files/OpenBoneView.kt"))],
            },
            Self::Ios => Kit {
                root: Some("OpenBone"),
                steps: include_str!("files/ios.md"),
                sources: &[
                    ("OpenBoneView.swift", include_str!("files/OpenBoneView.swift")),
                    ("OpenBoneAnimation.swift", include_str!("files/OpenBoneAnimation.swift")),
                ],
            },
            Self::Flutter => Kit {
                root: Some("assets/openbone"),
                steps: include_str!("files/flutter.md"),
                sources: &[(
                    "lib/openbone_controller.dart",
                    include_str!("files/openbone_controller.dart"),
                )],
            },
        }
    }
}

/// Packages the bytes of an `.obone` or `.obonb` file, with each file that it names and that decodes as the
/// image, font or sound that it is said to be. Images that nothing shows are left out.
///
/// For a host that may run on iOS, Vorbis sounds become WAV. Beside the package is a warning for each other font or sound. The page plays without it.
pub fn package(
    document: &[u8],
    assets: &Assets,
    player: Player<'_>,
    host: Host,
    options: &Options,
) -> Result<(Package, Vec<String>), Error> {
    let rig = Rig::from_bytes(document)?;
    let (kit, name) = (host.kit(), folder_name(options.name.as_deref().unwrap_or(rig.name())));
    let folder = kit.root.map_or_else(String::new, |root| format!("{root}/{name}/"));
    let page = format!("{folder}index.html");

    let (mut package, mut warnings) = (Package::default(), Vec::new());
    let mut add = |path: &str, text: &str| package.add(format!("{name}/{path}"), text);
    let document = unshown::strip(document, &rig)?;
    add(&page, &page::index(&document, &rig, assets, host, options, &mut warnings)?);
    let script = if rig.has_scripts() { player.whole } else { player.without_sandbox };
    add(&format!("{folder}openbone-player.js"), script);
    let preview = [
        ("title", &*escape(rig.name())),
        ("page", &page),
        ("script", include_str!("files/preview.js")),
    ];
    add("preview.html", &fill(include_str!("files/preview.html"), &preview));
    let steps = fill(kit.steps, &[("name", &name)]);
    let readme = [("name", &*name), ("page", &page), ("steps", &steps)];
    add("README.md", &fill(include_str!("files/README.md"), &readme));
    kit.sources.iter().for_each(|&(path, source)| add(path, source));
    Ok((package, warnings))
}

/// A name that app builds keep: Android's fails on what is not ASCII, and skips a folder that starts with `_`.
fn folder_name(name: &str) -> String {
    upstream_name(name).unwrap_or_else(|| {
        if name.is_ascii() {
            return "animation".to_owned();
        }
        // Two documents whose names have no ASCII can still share an app.
        format!("animation_{:08x}", openbone_runtime::primitives::hash(name))
    })
}
