//! Uploads, attachments, and the cache of outlines.

use std::collections::{HashMap, HashSet};

use sufler_domain::DocumentId;
use sufler_store::Upload;

use super::*;

on_both_databases!(
    an_upload_changes_the_version_of_the_documents_and_an_attachment_does_not,
    an_outline_is_updated_only_for_the_same_content,
    a_cached_outline_is_found_by_its_key_and_goes_with_its_document,
);

fn upload_named(name: &str) -> Upload {
    Upload {
        id: DocumentId::generate(),
        name: name.into(),
        digest: Digest::of(name),
        size: 256,
    }
}

async fn an_upload_changes_the_version_of_the_documents_and_an_attachment_does_not(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        let chat = new_chat(db)?.id;
        let bytes: Vec<u8> = (0..=255).collect();
        let upload = upload_named("прайс.xlsx");
        db.save_upload("shop", None, &upload, "{}", &bytes)?;
        let version = db.documents_version("shop")?;

        let attachment = upload_named("прайс.xlsx");
        db.save_upload("shop", Some(&chat), &attachment, "{}", &vec![1])?;
        assert_eq!(db.uploads("shop")?, std::slice::from_ref(&upload));
        assert_eq!(db.attachments(&chat)?, std::slice::from_ref(&attachment));
        assert_eq!(db.upload_bytes(&upload.id)?, bytes);
        db.remove_attachment(&chat, &attachment.id)?;
        assert!(db.attachments(&chat)?.is_empty());
        assert_eq!(db.documents_version("shop")?, version);

        db.remove_document("shop", &upload.id, Some(&upload.digest))?;
        assert!(db.documents_version("shop")? > version);
        assert!(db.uploads("shop")?.is_empty());
        assert_eq!(db.removals("shop")?, [(upload.id, upload.digest)]);
        Ok(())
    };
    Scratch::new(postgres).await.write(check).await;
}

async fn an_outline_is_updated_only_for_the_same_content(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        let upload = upload_named("договор.pdf");
        assert_eq!(db.upload_outline(&upload.id)?, None);
        db.save_upload("shop", None, &upload, "first", &vec![1])?;
        db.update_outline(&upload, "second")?;
        db.update_outline(
            &Upload {
                digest: Digest::of("replaced"),
                ..upload.clone()
            },
            "stale",
        )?;
        assert_eq!(db.upload_outline(&upload.id)?.as_deref(), Some("second"));
        Ok(())
    };
    Scratch::new(postgres).await.write(check).await;
}

async fn a_cached_outline_is_found_by_its_key_and_goes_with_its_document(postgres: Option<ScratchDatabase>) {
    let check = |db: &Db<'_>| {
        let id = |name: &str| DocumentId::of("shop", name);
        for name in ["kept", "removed", "erased", "swept"] {
            db.cache_outline("shop", &id(name), &Digest::of(name), name)?;
        }
        db.cache_outline("shop", &id("kept"), &Digest::of("edited"), "edited")?;
        assert_eq!(db.cached_outline(&Digest::of("kept"))?, None);
        assert_eq!(db.cached_outline(&Digest::of("edited"))?.as_deref(), Some("edited"));
        assert!(db.cached_outline_keys("clinic")?.is_empty());

        db.remove_document("shop", &id("removed"), None)?;
        db.erase_document(&id("erased"))?;
        assert_eq!(db.cached_outline_keys("shop")?.len(), 2);
        db.sweep(&HashSet::new(), &HashSet::from([id("kept")]))?;
        assert_eq!(
            db.cached_outline_keys("shop")?,
            HashMap::from([(id("kept"), Digest::of("edited"))])
        );
        Ok(())
    };
    Scratch::new(postgres).await.store.write_alone(check).await.unwrap();
}
