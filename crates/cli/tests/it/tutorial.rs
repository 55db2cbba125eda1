//! Follows docs/tutorial.md.
//!
//! A block of source goes into the file that the text before it names last. In a `console` block, each command must
//! print the lines after it; a last line of `...` stands for the rest.

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn the_tutorial_does_what_it_says() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tutorial");
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    let parts: Vec<&str> = include_str!("../../../../docs/tutorial.md").split("```").collect();
    let mut commands = 0;
    for [prose, block] in parts.as_chunks().0 {
        let (language, text) = block.split_once('\n').unwrap();
        if language != "console" {
            let file = prose.split('`').rfind(|word| word.ends_with(language) && !word.contains(' ')).unwrap();
            fs::write(folder.join(file), text).unwrap();
            continue;
        }
        for step in text.split("$ terrace ").skip(1) {
            let (arguments, expected) = step.split_once('\n').unwrap();
            let mut terrace = Command::new(env!("CARGO_BIN_EXE_terrace"));
            terrace.args(arguments.split(' ')).current_dir(&folder);
            if arguments.starts_with("run") && !cfg!(feature = "jit") {
                terrace.arg("--interpret");
            }
            let output = terrace.output().unwrap();
            let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            match expected.strip_suffix("...\n") {
                Some(start) => assert!(printed.starts_with(start), "terrace {arguments} printed\n{printed}"),
                None => assert_eq!(printed, expected, "terrace {arguments}"),
            }
            commands += 1;
        }
    }
    assert_eq!(commands, 4);
}
