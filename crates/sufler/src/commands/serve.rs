//! `sufler serve`.

use std::{
    io::ErrorKind,
    net::{Ipv4Addr, SocketAddr},
    num::NonZeroU16,
    sync::Arc,
    time::Duration,
};

use anyhow::{Result, anyhow};
use jiff::{SignedDuration, Timestamp};
use sufler_engine::{Caller, Services, api::VectorStatus};
use sufler_server::Server;
use tokio::{net::TcpListener, signal};

use crate::{
    assistants,
    output::print,
    settings::Settings,
    start::{start_with_watcher, warm_up},
    token::admin_token,
};

const EXPIRY_INTERVAL: Duration = Duration::from_hours(24);

pub(super) async fn serve(settings: &Settings, address: &str) -> Result<()> {
    let listener = listen(address).await?;
    let (services, watcher) = start_with_watcher(settings, None).await?;
    if let Err(error) = services.lifecycle.forget_deleted_assistants().await {
        tracing::warn!("The stored text of deleted assistants' files could not be dropped. {error}");
    }
    warm_up(&services, settings);
    // The first count loads the tokenizer, which no visitor should wait for.
    sufler_prompt::count_tokens("");
    release_memory();

    assistants::note_own(settings)?;
    watcher.watch(services.clone());
    sufler_channels::start(services.clone())?;
    if let Some(days) = settings.retention_days {
        tokio::spawn(expire_old_chats(services.clone(), days));
    }

    let token = admin_token(settings)?;
    let stop = stop_signal()?;
    print(&banner(&services, settings, listener.local_addr()?, &token)?)?;
    tokio::spawn(announce_vectors(services.clone()));
    Server::new(
        services,
        token,
        settings.rate_limits.clone(),
        Arc::new(settings.folder()),
    )
    .serve(listener, stop)
    .await;
    Ok(())
}

async fn listen(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!(
            "{address} is already in use. Stop what listens there, or choose another port with `sufler serve --listen`."
        ),
        _ => anyhow!(
            "Can't listen on {address}: {error}. Give --listen an address of this machine, such as 127.0.0.1:8787."
        ),
    })
}

async fn expire_old_chats(services: Arc<Services>, days: NonZeroU16) {
    let retention = SignedDuration::from_hours(24 * i64::from(days.get()));
    loop {
        match services
            .erasures
            .expire(&Caller::Owner, Timestamp::now() - retention)
            .await
        {
            Ok(0) => {}
            Ok(count) => tracing::info!("Chats and searches older than {days} days are deleted: {count}."),
            Err(error) => tracing::warn!("Old chats could not be deleted. {error}"),
        }
        tokio::time::sleep(EXPIRY_INTERVAL).await;
    }
}

async fn announce_vectors(services: Arc<Services>) {
    let mut status = services.lifecycle.vector_status();
    if status
        .wait_for(VectorStatus::is_settled)
        .await
        .is_ok_and(|status| *status == VectorStatus::Ready)
    {
        release_memory();
        tracing::info!("Vectors are ready: search goes by meaning too.");
    }
}

/// Loading leaves freed memory behind, which an idle allocator would keep.
fn release_memory() {
    mimalloc::collect(true);
}

fn banner(services: &Services, settings: &Settings, mut address: SocketAddr, token: &str) -> Result<String> {
    let listening = format!("Sufler is listening on http://{address}");
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let list = services.assistants.list(&Caller::Owner)?;
    let assistants: Vec<_> = list.assistants.into_iter().map(|assistant| assistant.id).collect();
    let model = list
        .model
        .unwrap_or("none, so code answers alone (SUFLER_LLM_URL connects one)".into());
    let search = if list.vectors.is_settled() {
        "by words"
    } else {
        "by words now, and by meaning once vectors are ready"
    };
    // A token that the owner has set is theirs to keep out of logs, and so is any token when a service manager is listening.
    let sign_in = match &settings.admin_token {
        Some(_) => format!("Open http://{address} and sign in with SUFLER_ADMIN_TOKEN."),
        None if std::env::var_os("JOURNAL_STREAM").is_some() => {
            format!("Open http://{address} and sign in with what `sufler token` prints.")
        }
        None => format!("Open this link, which signs you in:\n\n  http://{address}/#token={token}"),
    };
    let assistants = assistants.join(", ");
    let database = services.lifecycle.database_name();
    Ok(format!(
        "{listening}\n\n  Assistants   {assistants}\n  Model        {model}\n  Search       {search}\n  Data         {database}\n\n{sign_in}\n"
    ))
}

/// The first signal lets the turns under way finish; a second Ctrl-C doesn't wait.
fn stop_signal() -> Result<impl Future<Output = ()> + use<>> {
    #[cfg(unix)]
    let mut terminate = signal::unix::signal(signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut terminate = signal::windows::ctrl_shutdown()?;
    Ok(async move {
        tokio::select! {
            _ = signal::ctrl_c() => {}
            _ = terminate.recv() => {}
        }
        tracing::info!("Stopping once the turns under way have ended. Ctrl-C stops at once.");
        tokio::spawn(async {
            if signal::ctrl_c().await.is_ok() {
                std::process::exit(130);
            }
        });
    })
}
