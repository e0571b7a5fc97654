//! The orders tools as a Node.js addon.

standard_tool_node::export!(orders::tools());
