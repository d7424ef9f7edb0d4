//! The ZIP of XML parts that office files are. Names are matched without their namespaces, of which there are several versions.

use std::io::{Cursor, Read as _};

use roxmltree::{Document, Node};
use sufler_domain::message;
use zip::ZipArchive;

use super::{Read, damaged};

const MAX_UNPACKED_BYTES: u64 = 512 << 20;

pub(super) struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Archive<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Read<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let sizes = (0..zip.len()).map(|index| zip.by_index_raw(index).map_or(0, |part| part.size()));
        if sizes.fold(0, u64::saturating_add) > MAX_UNPACKED_BYTES {
            return Err(message!("file_unpacks_too_large", mebibytes = MAX_UNPACKED_BYTES >> 20));
        }
        let mut archive = Self(zip);
        if archive.text("META-INF/manifest.xml")?.contains("encryption-data") {
            Err(message!("file_protected"))
        } else {
            Ok(archive)
        }
    }

    pub(super) fn has(&self, prefix: &str) -> bool {
        self.0.file_names().any(|name| name.starts_with(prefix))
    }

    /// Empty if there is no such part.
    pub(super) fn bytes(&mut self, name: &str) -> Read<Vec<u8>> {
        let Some(index) = self.0.index_for_name(name) else {
            return Ok(Vec::new());
        };
        let part = self.0.by_index(index).map_err(damaged)?;
        let declared = part.size();
        let mut bytes = Vec::new();
        part.take(declared).read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }

    /// Empty if there is no such part.
    pub(super) fn text(&mut self, name: &str) -> Read<String> {
        sufler_text::to_text(&self.bytes(name)?).ok_or_else(|| message!("file_part_not_text", part = name))
    }
}

pub(super) fn parse(xml: &str) -> Read<Document<'_>> {
    Document::parse(if xml.is_empty() { "<none/>" } else { xml }).map_err(damaged)
}

pub(super) trait Xml<'a, 'i>: Sized {
    fn name(self) -> &'i str;
    fn value(self, attribute: &str) -> Option<&'a str>;
    fn child(self, name: &str) -> Option<Self>;
    fn all(self, name: &'static str) -> impl Iterator<Item = Self>;

    /// The `val` of a child, which is how Word writes a property.
    fn property(self, name: &str) -> Option<&'a str> {
        self.child(name)?.value("val")
    }
}

impl<'a, 'i: 'a> Xml<'a, 'i> for Node<'a, 'i> {
    fn name(self) -> &'i str {
        self.tag_name().name()
    }

    fn value(self, attribute: &str) -> Option<&'a str> {
        self.attributes()
            .rfind(|own| own.name() == attribute)
            .map(|own| own.value())
    }

    fn child(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.name() == name)
    }

    fn all(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |node| node.name() == name)
    }
}
