use std::io::ErrorKind;

use anyhow::{Result, anyhow};
use sufler_engine::{Engine, VectorStatus};
use tokio::{net::TcpListener, signal};

use crate::{settings::Settings, start_engine, terminal::print, token::admin_token};

pub(crate) async fn serve(settings: &Settings, address: &str) -> Result<()> {
    let listener = TcpListener::bind(address).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!(
            "{address} is already in use. Stop what listens there, or choose another port with `sufler serve --listen`."
        ),
        _ => anyhow!(
            "Can't listen on {address}: {error}. Give --listen an address of this machine, such as 127.0.0.1:8787."
        ),
    })?;
    let engine = start_engine(settings, None).await?;
    let token = admin_token(settings)?;
    let stop = stop_signal()?;
    print(&banner(&engine, settings, &listener.local_addr()?.to_string()))?;

    let mut vectors = engine.vector_status();
    tokio::spawn(async move {
        if vectors.wait_for(VectorStatus::is_settled).await.is_ok_and(|status| *status == VectorStatus::Ready) {
            tracing::info!("Vectors are ready: search goes by meaning too.");
        }
    });
    Ok(sufler_server::serve(listener, engine, token, stop).await?)
}

fn banner(engine: &Engine, settings: &Settings, address: &str) -> String {
    let assistants: Vec<_> = engine.assistants().map(|assistant| assistant.id.as_str()).collect();
    let example = engine
        .assistants()
        .find(|assistant| !assistant.knowledge.is_empty())
        .map_or(assistants[0], |assistant| &assistant.id);
    let model = engine.model_name().unwrap_or("none, so code answers alone (SUFLER_LLM_URL connects one)");
    let search = if engine.vector_status().borrow().is_settled() {
        "by words"
    } else {
        "by words now, and by meaning once vectors are ready"
    };
    let token = if settings.admin_token.is_some() {
        "SUFLER_ADMIN_TOKEN"
    } else {
        "the file admin-token there; `sufler token` prints it"
    };
    let folder =
        settings.assistants.as_ref().map(|folder| format!(" --assistants {}", folder.display())).unwrap_or_default();
    let program = if std::env::var_os("CARGO").is_some() { "cargo run --release --" } else { "sufler" };
    format!(
        "Sufler is listening on http://{address}\n\n  Assistants   {}\n  Model        {model}\n  Search       {search}\n  \
         Data         {}\n  Admin token  {token}\n\nTo talk to one, in another terminal: {program} chat {example}{folder}\n",
        assistants.join(", "),
        settings.data.display(),
    )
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
        tokio::spawn(async { signal::ctrl_c().await.map(|()| std::process::exit(130)) });
    })
}
