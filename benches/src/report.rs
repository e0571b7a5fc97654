pub(crate) fn median(samples: Vec<f64>) -> f64 {
    quantile(samples, 0.5)
}

/// The sample that this share of the others lies below.
pub(crate) fn quantile(mut samples: Vec<f64>, share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples
        .get((samples.len() as f64 * share) as usize)
        .copied()
        .unwrap_or(f64::NAN)
}

/// A Markdown table whose first column is a label, and whose others are numbers.
pub(crate) fn table(
    header: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let header: Vec<&str> = header.iter().map(AsRef::as_ref).collect();
    let mut lines = vec![
        format!("| {} |", header.join(" | ")),
        format!("|---|{}", "--:|".repeat(header.len() - 1)),
    ];
    lines.extend(
        rows.into_iter()
            .map(|row| format!("| {} |", row.join(" | "))),
    );
    lines.join("\n")
}
