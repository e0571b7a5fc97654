//! The MCP clients that we know: where each keeps its servers, and how it names their tools.

use std::{
    env,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;

/// An MCP client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is a product's name")]
pub enum App {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    VsCode,
    Codex,
    Gemini,
    Zed,
    Opencode,
    Cline,
    Copilot,
    Windsurf,
    Antigravity,
    Kiro,
    Kimi,
    LmStudio,
}

/// A client's name, its user's files, and a project's. `APP` is the platform's folder for settings.
#[rustfmt::skip]
const APPS: [(App, &str, &[&str], &[&str]); 15] = [
    (App::ClaudeDesktop, "claude-desktop", &["APP/Claude/claude_desktop_config.json", "APP/claude/claude_desktop_config.json"], &[]),
    (App::ClaudeCode, "claude-code", &["CLAUDE/.claude.json"], &[".mcp.json"]),
    (App::Cursor, "cursor", &["~/.cursor/mcp.json"], &[".cursor/mcp.json"]),
    (App::VsCode, "vscode", &["APP/Code/User/mcp.json", "APP/Code - Insiders/User/mcp.json"], &[".vscode/mcp.json"]),
    (App::Codex, "codex", &["CODEX/config.toml"], &[".codex/config.toml"]),
    (App::Gemini, "gemini", &["~/.gemini/settings.json"], &[".gemini/settings.json"]),
    (App::Zed, "zed", &["XDG/zed/settings.json", "APP/Zed/settings.json"], &[".zed/settings.json"]),
    (App::Opencode, "opencode", &["XDG/opencode/opencode.json", "XDG/opencode/opencode.jsonc"], &["opencode.json", "opencode.jsonc"]),
    (App::Cline, "cline", &["APP/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json", "~/.cline/data/settings/cline_mcp_settings.json"], &[]),
    (App::Copilot, "copilot", &["~/.copilot/mcp-config.json"], &[".github/mcp.json"]),
    (App::Windsurf, "windsurf", &["~/.codeium/windsurf/mcp_config.json"], &[]),
    (App::Antigravity, "antigravity", &["~/.gemini/config/mcp_config.json", "~/.gemini/antigravity/mcp_config.json"], &[]),
    (App::Kiro, "kiro", &["~/.kiro/settings/mcp.json"], &[".kiro/settings/mcp.json"]),
    (App::Kimi, "kimi", &["~/.kimi-code/mcp.json"], &[".kimi-code/mcp.json"]),
    (App::LmStudio, "lm-studio", &["~/.lmstudio/mcp.json"], &[]),
];

impl App {
    /// Every client.
    pub fn all() -> impl Iterator<Item = Self> {
        APPS.iter().map(|(app, ..)| *app)
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        APPS[self as usize].1
    }

    /// The user's own files that exist.
    pub fn user_files(self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        if self == Self::ClaudeDesktop {
            // Installed from the Microsoft Store, it reads a file within its package.
            let packages = env::var_os("LOCALAPPDATA")
                .and_then(|local| Path::new(&local).join("Packages").read_dir().ok());
            let ours = packages
                .into_iter()
                .flatten()
                .flatten()
                .filter(|it| it.file_name().to_string_lossy().starts_with("Claude_"));
            files.extend(ours.map(|it| {
                it.path()
                    .join("LocalCache/Roaming/Claude/claude_desktop_config.json")
            }));
        }
        files.extend(
            APPS[self as usize]
                .2
                .iter()
                .filter_map(|place| resolve(place)),
        );
        let mut seen = std::collections::HashSet::new();
        files.retain(|file| file.is_file() && seen.insert(file.canonicalize().ok()));
        files
    }

    /// The files that exist in a project's folder.
    pub fn project_files(self, folder: &Path) -> Vec<PathBuf> {
        let files = APPS[self as usize].3.iter().map(|place| folder.join(place));
        files
            .filter(|file| file.is_file() && is_project_file(file))
            .collect()
    }

    /// The client whose file this is, by its name and place.
    pub(crate) fn of_file(file: &Path) -> Option<Self> {
        let name = file.file_name()?.to_string_lossy().to_lowercase();
        if name == "gemini-extension.json" {
            return Some(Self::Gemini);
        } else if file.parent()?.ends_with(".claude-plugin") {
            return Some(Self::ClaudeCode);
        }
        let is_at = |place: &&str| {
            let end = place.split_once('/').map_or(*place, |(_, end)| end);
            let is_own_name = end.rsplit('/').next() == Some(&name) && name.starts_with("cl");
            is_own_name
                || resolve(place).as_deref() == Some(file)
                || (end != "config.toml" && file.ends_with(end))
        };
        let found = APPS.iter().find(|(.., user, project)| {
            user.iter().any(is_at) || project.iter().any(|place| file.ends_with(place))
        });
        found.map(|(app, ..)| *app)
    }

    /// The name that a model sees for a server's tool, and the most characters that it may have. For a
    /// client whose rule is not known, it is the commonest one.
    pub fn tool_name(app: Option<Self>, server: &str, tool: &str) -> (String, usize) {
        match app {
            Some(Self::Gemini) => (format!("mcp_{server}_{tool}"), 63),
            Some(Self::VsCode) => (format!("mcp_{server:.13}_{tool}"), 64),
            Some(Self::Cursor) => (format!("{server}:{tool}"), 60),
            Some(Self::Opencode) => (format!("{server}_{tool}"), 64),
            _ => (format!("mcp__{server}__{tool}"), 64),
        }
    }
}

/// Whether a file is where a project keeps its servers, and so is shared with other people.
pub(crate) fn is_project_file(file: &Path) -> bool {
    let (absolute, real) = (
        std::path::absolute(file).unwrap_or_default(),
        file.canonicalize().ok(),
    );
    let mut own = App::all().flat_map(App::user_files);
    APPS.iter()
        .flat_map(|app| app.3)
        .any(|place| absolute.ends_with(place))
        && !own.any(|it| it.canonicalize().ok() == real)
}

pub(crate) fn resolve(place: &str) -> Option<PathBuf> {
    let (base, rest) = place.split_once('/')?;
    let variable = |name| {
        env::var_os(name)
            .filter(|it| !it.is_empty())
            .map(PathBuf::from)
    };
    let home = env::home_dir()?;
    let folder = match base {
        "APP" if cfg!(target_os = "macos") => home.join("Library/Application Support"),
        "APP" => etcetera::choose_base_strategy().ok()?.config_dir(),
        "XDG" => variable("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")),
        "CLAUDE" => variable("CLAUDE_CONFIG_DIR").unwrap_or(home),
        "CLAUDE_SETTINGS" => variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude")),
        "CODEX" => variable("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
        _ => home,
    };
    Some(folder.join(rest))
}
