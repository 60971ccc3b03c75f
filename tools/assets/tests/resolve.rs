//! Where assets may come from.

use std::fs;

use openbone_assets::{AssetError, Assets};
use tempfile::TempDir;

/// `rig/art/a b.png`, and `outside.png` and `rig2/near.png` beside `rig`.
fn folders() -> (TempDir, Assets) {
    let root = TempDir::new().unwrap();
    for name in ["rig/art/a b.png", "rig2/near.png", "outside.png"] {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, name).unwrap();
    }
    let assets = Assets::beside(root.path().join("rig/hero.obone"));
    (root, assets)
}

#[test]
fn paths_are_read_however_they_are_spelled() {
    let (_root, assets) = folders();
    for src in
        ["art/a b.png", "./art/a b.png", "art\\a b.png", "art/a%20b.png", "../rig/art/a b.png"]
    {
        let asset = assets.read(src).unwrap();
        assert_eq!(
            (&*asset.bytes, &*asset.media_type),
            (&b"rig/art/a b.png"[..], "image/png"),
            "{src}"
        );
    }
}

#[test]
fn data_urls_are_read_as_a_browser_reads_them() {
    for src in [
        "data:image/png;base64,aGk=",
        "DATA:image/png;charset=x;BASE64,aG\r\nk",
        "data:image/png,h%69",
    ] {
        assert_eq!(Assets::embedded_only().read(src).unwrap().bytes, b"hi", "{src}");
    }
}

#[test]
fn a_path_that_leaves_the_folder_is_refused_unless_allowed() {
    let (root, assets) = folders();
    let absolute = root.path().join("outside.png");
    let wider = assets.clone().allow(root.path()).unwrap();
    for src in [
        "../outside.png",
        "art/../../outside.png",
        "..\\outside.png",
        "%2e%2e/outside.png",
        "../rig2/near.png",
        absolute.to_str().unwrap(),
    ] {
        assert!(matches!(assets.read(src), Err(AssetError::Outside(_))), "{src}");
        assert!(wider.read(src).is_ok(), "{src}");
    }
    assert!(matches!(assets.read("../absent.png"), Err(AssetError::Outside(_))));
    assert!(matches!(assets.read("art"), Err(AssetError::Unreadable { .. })));
}

#[cfg(unix)]
#[test]
fn a_link_that_leaves_the_folder_is_refused() {
    let (root, assets) = folders();
    std::os::unix::fs::symlink(root.path().join("outside.png"), root.path().join("rig/link.png"))
        .unwrap();
    std::os::unix::fs::symlink("../rig2", root.path().join("rig/folder")).unwrap();
    std::os::unix::fs::symlink("art/a b.png", root.path().join("rig/inner.png")).unwrap();
    for src in ["link.png", "folder/near.png"] {
        assert!(matches!(assets.read(src), Err(AssetError::Outside(_))), "{src}");
    }
    assert_eq!(assets.read("inner.png").unwrap().bytes, b"rig/art/a b.png");
}

#[test]
fn nothing_is_fetched() {
    let (root, assets) = folders();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let file = format!("file://{}/outside.png", root.path().display());
    for src in [format!("http://{address}/a.png"), format!("//{address}/a.png"), file] {
        assert!(matches!(assets.read(&src), Err(AssetError::Remote(_))), "{src}");
    }
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err());
}

#[test]
fn a_path_may_start_at_the_root_of_a_site() {
    let (root, assets) = folders();
    let site = assets.clone().allow(root.path()).unwrap();
    assert_eq!(site.read("/rig2/near.png").unwrap().bytes, b"rig2/near.png");
    assert_eq!(assets.read("/art/a%20b.png").unwrap().bytes, b"rig/art/a b.png");
    assert_eq!(
        site.read("/rig2/lost.png").unwrap_err().to_string(),
        "cannot read \"/rig2/lost.png\": no such file"
    );
    for src in ["/rig2/near.png", "/../outside.png"] {
        assert!(matches!(assets.read(src), Err(AssetError::Outside(_))), "{src}");
    }
}

#[test]
fn a_git_lfs_pointer_is_named() {
    let (root, assets) = folders();
    fs::write(root.path().join("rig/a.ogg"), "version https://git-lfs.github.com/spec/v1\n")
        .unwrap();
    assert!(assets.read("a.ogg").unwrap_err().to_string().contains("git lfs pull"));
}

#[test]
fn a_host_is_asked_only_for_plain_paths_inside_its_store() {
    let assets = Assets::supplied("heroes/fox.obone", |path| {
        let is_there = !path.contains('%') && !path.contains("gone");
        if is_there { Ok(path.into()) } else { Err(std::io::ErrorKind::NotFound.into()) }
    });
    for (src, asked) in [
        ("./art\\a%20b.png", "heroes/art/a b.png"),
        ("../shared/page.png", "shared/page.png"),
        ("/page.png", "page.png"),
        ("data:,itself", "itself"),
    ] {
        assert_eq!(assets.read(src).unwrap().bytes, asked.as_bytes());
    }
    for src in ["../../secret", "%2e%2e/%2e%2e/secret", "/../secret", "C:/secret"] {
        assert!(matches!(assets.read(src), Err(AssetError::Outside(_))), "{src}");
    }
    assert!(matches!(assets.read("https://example.com/a.png"), Err(AssetError::Remote(_))));
    assert_eq!(
        assets.read("gone.png").unwrap_err().to_string(),
        r#"cannot read "gone.png": no such file"#
    );
}
