//! The manual: its scenes load and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Folder, fixture};

/// Each page's path and text.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = ["docs", "docs/scenes", "docs/how-to"].map(|name| fs::read_dir(root.join(name)));
    let docs = folders.into_iter().flat_map(Result::unwrap).map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension() == Some("md".as_ref()))
        .chain([root.join("README.md"), fixture("README.md")])
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// A snippet with no `dimension` adds to the one before it on its page.
#[test]
fn every_scene_in_the_manual_runs() {
    let mut count = 0;
    for (_, page) in pages() {
        let mut scene = String::new();
        for snippet in page.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap())
        {
            scene = if snippet.contains("dimension = ") { String::new() } else { scene } + snippet;
            let folder = Folder::with(&scene);
            fs::copy(fixture("scenes/octahedron.obj"), folder.path("bowl.obj")).unwrap();
            fs::copy(fixture("../docs/how-to/skirt.svg"), folder.path("skirt.svg")).unwrap();
            assert_eq!(folder.run("--duration 0.1")["ticks"], 6, "{scene}");
            count += 1;
        }
    }
    assert!(count >= 9, "only {count} snippets were found");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |line: &str| {
        let title = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    for (path, page) in pages() {
        let links = page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        let images = page.split("src=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
        for link in links.chain(images).filter(|link| !link.starts_with("https:")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{link} in {path:?}");
        }
    }
}
