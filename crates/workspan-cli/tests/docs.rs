//! The `console` examples in the manual print what it says that they print.

#[test]
fn examples_in_the_docs_are_true() {
    // The examples name their files from the repository's root.
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
    trycmd::TestCases::new()
        .register_bin(
            "workspan",
            std::path::Path::new(env!("CARGO_BIN_EXE_workspan")),
        )
        .env("COLUMNS", "100")
        .case("README.md")
        .case("docs/*.md");
}
