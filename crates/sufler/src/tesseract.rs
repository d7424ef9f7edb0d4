//! Recognising scans with Tesseract, and drawing a PDF's pages for it with Poppler's `pdftoppm`. Both are optional.

use std::{
    io::{self, Write},
    process::{Command, Stdio},
    sync::LazyLock,
    thread,
};

use sufler_ingest::Recogniser;

/// The variables that the programs need, of those that the server has.
pub(crate) const VARIABLES: [&str; 3] = ["PATH", "TESSDATA_PREFIX", "SystemRoot"];

pub(crate) struct Tesseract {
    languages: &'static str,
}

/// It is looked for once, so a server notices a new installation when it is restarted.
pub(crate) static INSTALLED: LazyLock<Option<Tesseract>> = LazyLock::new(|| {
    let listed = String::from_utf8(run("tesseract", &["--list-langs"], &[]).ok()?).ok()?;
    let has = |language| listed.lines().any(|line| line.trim() == language);
    // Without Russian it would read Russian as Latin look-alikes.
    has("rus").then(|| Tesseract {
        languages: if has("eng") { "rus+eng" } else { "rus" },
    })
});

impl Recogniser for Tesseract {
    fn draw(&self, pdf: &[u8], page: usize, pixels: u32) -> io::Result<Vec<u8>> {
        let page = page.to_string();
        run(
            "pdftoppm",
            &["-f", &page, "-l", &page, "-gray", "-scale-to", &pixels.to_string(), "-"],
            pdf,
        )
    }

    fn recognise(&self, picture: &[u8]) -> io::Result<String> {
        let options = [
            "stdin",
            "stdout",
            "-l",
            self.languages,
            "--dpi",
            "300",
            "--psm",
            "6",
            "-c",
            "tessedit_create_tsv=1",
        ];
        String::from_utf8(run("tesseract", &options, picture)?).map_err(io::Error::other)
    }
}

fn run(program: &str, arguments: &[&str], input: &[u8]) -> io::Result<Vec<u8>> {
    let mut child = Command::new(program)
        .args(arguments)
        // More threads only make it slower, and take the cores that answer chats.
        .env("OMP_THREAD_LIMIT", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| io::Error::other(format!("{program}: {error}")))?;
    let mut pipe = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let output = thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(input));
        child.wait_with_output()
    })?;
    if !output.status.success() {
        return Err(io::Error::other(format!("{program}: {}", output.status)));
    }
    Ok(output.stdout)
}
