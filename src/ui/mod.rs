#[derive(Debug, thiserror::Error)]
#[error("x")]
pub struct WindowError;
pub fn run(_: Option<std::path::PathBuf>, _: Option<u32>) -> Result<(), WindowError> {
    Ok(())
}
