// Lays out the blocks of paper.py. They arrive as JSON, so their text is never read as markup.
#let paper = json(bytes(sys.inputs.paper))
#let (blue, vermilion, grey) = (rgb("#0072B2"), rgb("#B34700"), luma(90))

#set document(title: paper.title, date: none)
#set page(paper: "a4", margin: (x: 2cm, top: 2cm, bottom: 2.2cm), footer: context {
  set text(8pt, grey)
  [#paper.subtitle #h(1fr) #counter(page).display()]
})
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "gb")
#set par(justify: true, leading: 0.6em, spacing: 0.95em)
#set heading(numbering: (..n) => if n.pos().len() == 1 { str(n.at(0)) })
#show heading.where(level: 1): set text(13pt)
#show heading.where(level: 1): set block(above: 1.6em, below: 0.8em)
#show heading.where(level: 2): it => block(above: 1.4em, below: 0.75em, sticky: true, text(10.5pt, it.body))

#let prose(words) = words.replace(regex("(\w)'(\w|\s)"), found => found.captures.join("’")).replace(
  regex("(Table|Figure) (\d)"),
  found => found.captures.join("\u{a0}"),
)
#let caption(b) = align(left, text(9pt)[#strong(b.label + ".") #prose(b.caption)])
// A long word with no spaces may break anywhere, or it would run over its neighbour.
#let breakable(words, longest: 44) = words.replace(
  regex("\S{" + str(longest) + ",}"),
  found => found.text.clusters().join("\u{200b}"),
)

#let cell(value, kind, bold) = {
  let body = if kind == "digest" { text(font: "DejaVu Sans Mono", 6.6pt, value.text) } else if kind == "number" {
    value.text.replace(" ", "\u{a0}")
  } else { breakable(value.text) }
  if value.missed { body = text(vermilion, underline(body, offset: 1.5pt)) }
  if bold { strong(body) } else { body }
}

#let data-table(b) = layout(room => {
  set par(justify: false, leading: 0.45em)
  let cells = b.rows.map(row => row.cells.zip(b.columns).map(((c, column)) => cell(
    c,
    column.kind,
    row.strong and column.kind != "text",
  )))
  let size = if b.columns.len() > 9 { 7.8pt } else { 8.5pt }
  let natural(body) = measure(text(size, body)).width + 7.5pt
  // A figure's heading wraps to the figure's width. Columns of text share what room is left.
  let needs = b.columns.enumerate().map(((n, column)) => calc.max(
    ..column.title.split(" ").map(natural),
    ..cells.map(row => natural(row.at(n))),
  ))
  let is-text = b.columns.map(column => column.kind == "text")
  let weights = needs.map(need => calc.pow(need / 1pt, 0.7))
  let spare = room.width - needs.sum()
  let widths = needs.enumerate().map(((n, need)) => {
    if spare >= 0pt { need + spare / needs.len() } else if is-text.at(n) {
      weights.at(n) * 1fr
    } else if is-text.contains(true) { need } else { need / 1pt * 1fr }
  })
  block(above: 1.4em, below: 1.4em, width: 100%, breakable: b.rows.len() > 16, {
    block(sticky: true, below: 0.6em, caption(b))
    set text(size, hyphenate: false)
    table(
      columns: widths,
      stroke: none,
      inset: (x: 3.5pt, y: 2.8pt),
      align: (n, row) => (
        (if b.columns.at(n).kind == "number" { right } else { left }) + (if row == 0 { bottom } else { top })
      ),
      table.header(
        table.hline(stroke: 0.7pt),
        ..b.columns.map(column => column.title),
        table.hline(stroke: 0.4pt),
      ),
      ..cells.flatten().map(table.cell.with(breakable: false)),
      table.hline(stroke: 0.7pt),
    )
  })
})

#let marked(pieces) = for (n, piece) in pieces.enumerate() {
  let words = breakable(piece, longest: 60)
  if calc.odd(n) { highlight(fill: rgb("#FBE9B7"), underline(words, offset: 2pt, stroke: 0.4pt)) } else { words }
}

#let example(b) = block(breakable: false, stroke: (left: 1pt + luma(190)), inset: (left: 8pt, y: 2pt), {
  set text(9.3pt)
  set par(justify: false, leading: 0.5em)
  grid(
    columns: (auto, 1fr),
    gutter: 5.5pt,
    grid.cell(colspan: 2, text(8.5pt, grey, b.heading)),
    ..b.sides.pairs().map(((side, pieces)) => (emph(side), marked(pieces))).flatten(),
    ..if b.note != "" { ([], text(8.5pt, grey, b.note)) },
  )
})

#align(center)[
  #text(20pt, strong(paper.title))
  #v(-0.9em)
  #text(grey)[#paper.subtitle · #paper.date]
]

#for b in paper.blocks {
  if b.kind == "summary" {
    block(inset: (x: 1cm, y: 0.6em), {
      par(justify: false, text(12pt, blue, strong(b.headline)))
      for words in b.paragraphs { par(text(10pt, prose(words))) }
    })
  } else if b.kind == "section" {
    heading(level: 1, b.title)
  } else if b.kind == "subsection" {
    heading(level: 2, b.title)
  } else if b.kind == "text" {
    par[#if b.lead != "" { strong(b.lead) + " " }#prose(b.text)]
  } else if b.kind == "table" {
    block(above: 1.4em, below: 1.4em, data-table(b))
  } else if b.kind == "figure" {
    let body = block(breakable: false, {
      block(below: 0.5em, image(bytes(b.svg), format: "svg", width: 100%, alt: b.caption))
      caption(b)
    })
    // Figures float, so that the text fills each page. The one after the summary stays there if it has room.
    let opens = b == paper.blocks.at(1)
    context if opens and measure(body, width: 17cm).height < 13.5cm {
      block(above: 1.3em, below: 1.4em, body)
    } else {
      place(if opens { bottom } else { auto }, float: true, clearance: 1.6em, body)
    }
  } else if b.kind == "example" {
    example(b)
  } else {
    panic("a block of an unknown kind: " + b.kind)
  }
}
