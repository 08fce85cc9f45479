# The pieces of a page. Every function takes plain text, and escapes it.

REPORT_STYLE <- "
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: #fff;
  max-width: 68em; margin: 2em auto; padding: 0 1.5em; }
h1 { font-size: 1.7em; margin-bottom: 0.4em; overflow-wrap: anywhere; }
h2 { font-size: 1.2em; margin: 1.8em 0 0.5em; border-bottom: 1px solid #ccc; break-after: avoid; }
dl { display: grid; grid-template-columns: max-content auto; gap: 0.1em 1.5em; }
dt { color: #555; }
dd { margin: 0; overflow-wrap: anywhere; }
.table { overflow-x: auto; }
table { border-collapse: collapse; margin: 0.6em 0; font-variant-numeric: tabular-nums; }
th, td { padding: 0.25em 0.7em; text-align: right; vertical-align: top; white-space: nowrap;
  border-bottom: 1px solid #e4e4e4; }
th { border-bottom: 1px solid #777; vertical-align: bottom; white-space: normal; }
tr { break-inside: avoid; }
.text { text-align: left; white-space: pre-wrap; overflow-wrap: break-word; min-width: 4.5em; }
small { display: block; color: #555; font-size: 0.8em; }
.low { color: #666; font-style: italic; }
.flagged { background: #fdf0e3; }
img { max-width: 100%; height: auto; }
@media print { body { font-size: 10pt; margin: 0; } .table { overflow: visible; } }
"

PLOT_DPI <- 144

escape_html <- function(text) {
  text <- enc2utf8(as.character(text))
  entities <- c("&" = "&amp;", "<" = "&lt;", ">" = "&gt;", "\"" = "&quot;", "'" = "&#39;")
  for (sign in names(entities)) text <- gsub(sign, entities[[sign]], text, fixed = TRUE)
  text
}

html_text <- function(tag, text) {
  sprintf("<%s>%s</%1$s>", tag, escape_html(text))
}

#' @param title A string, and `body` a character vector of HTML.
#' @noRd
html_page <- function(title, body) {
  c(
    "<!DOCTYPE html>", "<html lang=\"en\">", "<head>", "<meta charset=\"utf-8\">",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">",
    html_text("title", title), paste0("<style>", REPORT_STYLE, "</style>"), "</head>", "<body>",
    html_text("h1", title), body, "</body>", "</html>"
  )
}

#' @param facts A named character vector.
#' @noRd
html_facts <- function(facts) {
  c("<dl>", paste0(html_text("dt", names(facts)), html_text("dd", facts)), "</dl>")
}

#' A column of a table
#'
#' @param text A vector. NA is shown as a dash.
#' @param class A character vector of style classes, recycled.
#' @param note A character vector of small print under each cell, or `NULL`.
#' @noRd
html_cells <- function(text, class = "", note = NULL) {
  notes <- if (!is.null(note)) ifelse(is.na(note), "", html_text("small", note))
  style <- ifelse(nzchar(class), sprintf(" class=\"%s\"", class), "")
  paste0("<td", style, ">", escape_html(ifelse(is.na(text), "\u2013", text)), notes, "</td>")
}

#' @param columns A list of [html_cells()], named by their headings.
#' @param is_flagged A logical vector along the rows.
#' @noRd
html_table <- function(columns, is_flagged = FALSE) {
  is_text <- startsWith(vapply(columns, `[`, "", 1), "<td class=\"text\"")
  headings <- paste0(
    ifelse(is_text, "<th class=\"text\">", "<th>"), escape_html(names(columns)), "</th>"
  )
  c(
    "<div class=\"table\"><table>", "<thead><tr>", headings, "</tr></thead><tbody>",
    paste0(
      ifelse(is_flagged, "<tr class=\"flagged\">", "<tr>"), do.call(paste0, unname(columns)),
      "</tr>"
    ),
    "</tbody></table></div>"
  )
}

#' @param plot A ggplot, and `description` a string that stands for it.
#' @param width,height Numbers, in inches.
#' @noRd
html_plot <- function(plot, description, width = 9, height = 4) {
  path <- paste0(temporary_path(), ".png")
  on.exit(unlink(path))
  ggplot2::ggsave(path, plot, width = width, height = height, dpi = PLOT_DPI, bg = "white")
  sprintf(
    "<p><img alt=\"%s\" width=\"%d\" src=\"%s\"></p>", escape_html(description), round(96 * width),
    base64enc::dataURI(file = path, mime = "image/png")
  )
}
