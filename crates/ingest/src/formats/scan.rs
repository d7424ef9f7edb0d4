//! Scans and photos. A table's rules confuse recognition, so they are found and erased first, and then frame its cells.

use std::io::{self, Cursor};

use image::{DynamicImage, GrayImage, ImageDecoder, ImageReader, Luma, imageops};
use sufler_domain::message;

use super::{
    Read, damaged,
    page::{self, Page, Rule, Span},
};
use crate::{Outline, Scans, structure::outline};

/// A picture is scaled so that its longer side has this many pixels, which is 300 to an inch on A4.
const LONG_SIDE: u32 = 3_500;
const POINTS_PER_PIXEL: f64 = 72.0 / 300.0;
/// A dark run is a rule from this many pixels across, or down. No letter has a stroke so long.
const MIN_RULE_PIXELS: [u32; 2] = [120, 60];
const MAX_RULE_THICKNESS: u32 = 12;
/// A picture whose words are less sure than this on average, in percent, has no text.
const MIN_CONFIDENCE: f64 = 55.0;
const MIN_WORDS: usize = 3;

/// The programs that turn pictures into words.
pub trait Recogniser {
    /// Draws a PDF's page, counted from 1, as a PGM picture whose longer side has this many pixels.
    fn draw(&self, pdf: &[u8], page: usize, pixels: u32) -> io::Result<Vec<u8>>;

    /// Gives the words of a PGM picture, in Tesseract's TSV.
    fn recognise(&self, picture: &[u8]) -> io::Result<String>;
}

pub(super) fn read_picture(bytes: &[u8], scans: Scans<'_>) -> Read<Outline> {
    let decoder = ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()
        .map_err(damaged)?;
    let mut decoder = decoder.into_decoder().map_err(damaged)?;
    let mut page = None;
    if let Scans::Recognise(recogniser) = scans {
        let orientation = decoder.orientation().map_err(damaged)?;
        let mut picture = DynamicImage::from_decoder(decoder).map_err(damaged)?;
        picture.apply_orientation(orientation);
        let mut gray = picture.to_luma_alpha8();
        // What is transparent is paper.
        for pixel in gray.pixels_mut() {
            pixel[0] = pixel[0].max(255 - pixel[1]);
        }
        let gray = DynamicImage::from(DynamicImage::from(gray).to_luma8());
        page = recognise(
            recogniser,
            &gray.resize(LONG_SIDE, LONG_SIDE, imageops::Triangle).to_luma8(),
        )?;
    }
    let Some(page) = page else {
        return Ok(Outline {
            unread_pages: vec![1],
            ..Outline::default()
        });
    };
    Ok(Outline {
        recognised_pages: vec![1],
        ..outline(page::pieces(vec![page.parts()]))
    })
}

/// Gives `None` for a page in which no text is found.
pub(super) fn read_page(recogniser: &dyn Recogniser, pdf: &[u8], number: usize) -> Read<Option<Page>> {
    let picture = recogniser.draw(pdf, number, LONG_SIDE).map_err(failed)?;
    recognise(
        recogniser,
        &image::load_from_memory(&picture).map_err(damaged)?.to_luma8(),
    )
}

fn failed(error: io::Error) -> sufler_domain::Message {
    message!("file_recognition_failed", cause = error.to_string())
}

fn recognise(recogniser: &dyn Recogniser, picture: &GrayImage) -> Read<Option<Page>> {
    let mut picture = straightened(&evenly_lit(picture));
    let mut turned = imageops::rotate90(&picture);
    let across = long_runs(&picture, MIN_RULE_PIXELS[0]);
    imageops::flip_horizontal_in_place(&mut turned);
    let down = long_runs(&turned, MIN_RULE_PIXELS[1]);
    for (runs, is_across) in [(&across, true), (&down, false)] {
        for &(at, start, end) in runs {
            for (along, beside) in
                (start..end).flat_map(|along| (at.saturating_sub(2)..at + 3).map(move |beside| (along, beside)))
            {
                let (x, y) = if is_across { (along, beside) } else { (beside, along) };
                if let Some(pixel) = picture.get_pixel_mut_checked(x, y) {
                    *pixel = Luma([255]);
                }
            }
        }
    }
    let header = format!("P5 {} {} 255\n", picture.width(), picture.height());
    let table = recogniser
        .recognise(&[header.as_bytes(), picture.as_raw()].concat())
        .map_err(failed)?;
    let points = |pixels: u32| f64::from(pixels) * POINTS_PER_PIXEL;
    let rules = |runs: Vec<(u32, u32, u32)>| {
        runs.into_iter()
            .map(|(at, start, end)| Rule {
                at: points(at),
                start: points(start),
                end: points(end),
            })
            .collect()
    };
    Ok(words(&table).map(|words| Page {
        words,
        horizontal: rules(across),
        vertical: rules(down),
    }))
}

/// A photo has shadows, so each pixel is measured against the paper around it.
fn evenly_lit(picture: &GrayImage) -> GrayImage {
    const TILE: u32 = 100;
    let mut paper = GrayImage::new(picture.width().div_ceil(TILE), picture.height().div_ceil(TILE));
    for (x, y, pixel) in picture.enumerate_pixels() {
        let tile = paper.get_pixel_mut(x / TILE, y / TILE);
        tile[0] = tile[0].max(pixel[0]);
    }
    GrayImage::from_fn(picture.width(), picture.height(), |x, y| {
        let paper = u32::from(paper.get_pixel(x / TILE, y / TILE)[0]).max(100);
        Luma([(u32::from(picture.get_pixel(x, y)[0]) * 255 / paper).min(255) as u8])
    })
}

fn is_dark(pixel: &Luma<u8>) -> bool {
    pixel[0] < 175
}

/// Turns a picture by up to five degrees, to where its dark pixels gather most sharply into lines.
fn straightened(picture: &GrayImage) -> GrayImage {
    let (width, height) = picture.dimensions();
    let dark: Vec<(f64, f64)> = picture
        .enumerate_pixels()
        .step_by(7)
        .filter(|(.., pixel)| is_dark(pixel))
        .map(|(x, y, _)| (f64::from(x), f64::from(y)))
        .collect();
    let sharpness = |step: &i32| {
        let mut lines = vec![0_u64; (height + 2 * width) as usize];
        for (x, y) in &dark {
            lines[(y - x * f64::from(*step) / 1e3 + f64::from(width)) as usize / 2] += 1;
        }
        (lines.iter().map(|count| count * count).sum::<u64>(), -step.abs())
    };
    let slope = f64::from((-87..=87).max_by_key(sharpness).unwrap_or(0)) / 1e3;
    GrayImage::from_fn(width, height, |x, y| {
        let source_x = f64::from(x) - (f64::from(y) - f64::from(height) / 2.0) * slope;
        let source_y = f64::from(y) + (f64::from(x) - f64::from(width) / 2.0) * slope;
        imageops::interpolate_bilinear(picture, source_x as f32, source_y as f32).unwrap_or(Luma([255]))
    })
}

/// Gives each long, thin, dark run of a row of pixels, as its row, its start and its end.
fn long_runs(picture: &GrayImage, min_length: u32) -> Vec<(u32, u32, u32)> {
    let is_dark_at = |x: u32, y: u32| picture.get_pixel_checked(x, y).is_some_and(is_dark);
    let mut runs = Vec::new();
    for y in 0..picture.height() {
        let mut start = 0;
        for x in 0..=picture.width() {
            if is_dark_at(x, y) {
                continue;
            }
            let is_filled = |y: u32| (start..x).filter(|x| is_dark_at(*x, y)).count() * 5 > (x - start) as usize * 4;
            if x - start >= min_length
                && !is_filled(y + MAX_RULE_THICKNESS)
                && !is_filled(y.wrapping_sub(MAX_RULE_THICKNESS))
            {
                runs.push((y, start, x));
            }
            start = x + 1;
        }
    }
    runs
}

/// Each word gets the height of its line, since its own box depends on its letters.
fn words(table: &str) -> Option<Vec<Span>> {
    let mut found = Vec::new();
    for record in table.lines() {
        let fields: Vec<&str> = record.split('\t').collect();
        let numbers: Vec<f64> = fields.iter().take(11).filter_map(|field| field.parse().ok()).collect();
        if let (&[5.0, _, block, paragraph, line, _, left, top, width, height, confidence], Some(text)) =
            (&numbers[..], fields.get(11))
            // What is left of an erased rule is read as such marks.
            && let text = text.trim_matches(['|', '_', '\'', '‚', '‘', ' '])
            && !text.is_empty()
        {
            let span = Span {
                text: format!("{text} "),
                left: left * POINTS_PER_PIXEL,
                right: (left + width) * POINTS_PER_PIXEL,
                y: (top + height) * POINTS_PER_PIXEL,
                size: height * POINTS_PER_PIXEL,
            };
            found.push(([block, paragraph, line], span, confidence));
        }
    }
    let confidence = found.iter().map(|(.., confidence)| confidence).sum::<f64>() / found.len() as f64;
    if found.len() < MIN_WORDS || confidence < MIN_CONFIDENCE {
        return None;
    }
    let quantile = |mut values: Vec<f64>, share: f64| {
        values.sort_by(f64::total_cmp);
        values[((values.len() - 1) as f64 * share) as usize]
    };
    let body_size = quantile(found.iter().map(|(_, span, _)| span.size).collect(), 0.75);
    let mut words = Vec::new();
    for line in found.chunk_by(|word, next| word.0 == next.0) {
        // A stamp or a signature gives a line of guesses.
        if line
            .iter()
            .all(|(_, span, confidence)| *confidence < MIN_CONFIDENCE || span.text.chars().count() < 4)
            && !line.iter().any(|(_, span, _)| crate::table::is_amount(&span.text))
        {
            continue;
        }
        let baseline = quantile(line.iter().map(|(_, span, _)| span.y).collect(), 0.4);
        let size = quantile(line.iter().map(|(_, span, _)| span.size).collect(), 0.75);
        let size = 1.2 * if size > 1.35 * body_size { size } else { body_size };
        for (_, span, _) in line {
            let y = if (span.y - baseline).abs() < 0.5 * size {
                baseline
            } else {
                span.y
            };
            words.push(Span {
                y,
                size,
                ..span.clone()
            });
        }
    }
    Some(words)
}
