// The first system's score less the second's, in each column that both have. Each pair is kept one way round only.
function differences(data, a, b) {
  const [kept, reversed] = [data.pairs[`${a} ${b}`], data.pairs[`${b} ${a}`]];
  return (kept ?? reversed ?? []).flatMap((figures, place) => {
    if (!figures) return [];
    const [gap, low, high, p, grade] = figures;
    const own = kept ? { gap, low, high, grade } : { gap: -gap, low: -high, high: -low, grade: -grade };
    const means = [a, b].map((system) => data.systems[system].means[place]);
    return [{ ...own, p, means, column: data.columns[place], verdict: data.verdicts[own.grade] }];
  });
}

function printed({ column, gap, low, high, p }) {
  const figure = (value) => value.toFixed(column.places).replace("-", "−");
  return [(gap > 0 ? "+" : "") + figure(gap), `[${figure(low)}, ${figure(high)}]`, p < 0.001 ? "< 0.001" : p.toFixed(3)];
}

function comparisonAsCsv([first, second], rows) {
  const header = ["column", first.csv, `${first.csv} sd`, second.csv, `${second.csv} sd`, "difference", "low", "high", "p", "verdict"];
  const lines = rows.map(({ column, means, gap, low, high, p, verdict }) => [
    column.key,
    ...means.flatMap((mean) => [...mean.split(" ± "), ""].slice(0, 2)),
    ...[gap, low, high].map((value) => value.toFixed(column.places)),
    p.toFixed(4),
    verdict,
  ]);
  const quoted = (text) => (/[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return [header, ...lines].map((cells) => `${cells.map(quoted).join(",")}\n`).join("");
}

function comparisonAsLatex([first, second], rows, data) {
  const signs = (text) => text.replaceAll("−", () => "$-$").replace("±", () => "$\\pm$").replace("<", () => "$<$");
  const line = (cells) => `${cells.join(" & ")} \\\\`;
  return [
    "% Needs the package booktabs.",
    "\\begin{table*}",
    "\\centering\\small",
    "\\begin{tabular}{lrrrrrl}",
    "\\toprule",
    line(["column", first.tex, second.tex, "difference", "95\\% interval", "p", "verdict"]),
    "\\midrule",
    ...rows.map((row) => line([row.column.tex, ...[...row.means, ...printed(row)].map(signs), row.verdict])),
    "\\bottomrule",
    "\\end{tabular}",
    `\\caption{${first.tex} against ${second.tex} on ${data.corpus.tex}. ${data.note.tex}}`,
    "\\end{table*}\n",
  ].join("\n");
}

// Returns the function that shows two systems, by their places.
function comparison(section, data) {
  let shown;
  return (a, b) => {
    if (shown === (shown = `${a} ${b}`)) return;
    const [systems, rows] = [[data.systems[a], data.systems[b]], differences(data, a, b)];
    const [first, second] = systems.map((system) => system.text);
    const nothing = a === b ? "Choose two different systems" : "These two were not compared";
    section.querySelector("h3").textContent = rows.length ? `${first} against ${second}` : nothing;
    for (const part of section.querySelectorAll(".downloads, .scroll")) part.hidden = !rows.length;

    const heading = (className, text) => Object.assign(element("th", className, text), { scope: "col" });
    const figures = ["difference", "p", ...systems.map((system) => term(system.text, system.about))];
    section.querySelector("thead").replaceChildren(
      element("tr", "", heading("", "column"), heading("", `${first} is`), ...figures.map((text) => heading("number", text))),
    );
    section.querySelector("tbody").replaceChildren(
      ...rows.map((row) => {
        const [gap, interval, p] = printed(row);
        const tone = ["worse", "", "better"][Math.sign(row.grade) + 1];
        return element(
          "tr",
          "",
          Object.assign(element("th", "", term(row.column.text, row.column.about)), { scope: "row" }),
          element("td", `verdict ${tone}`, row.verdict),
          element("td", `number ${tone}`, gap, " ", element("small", "", interval)),
          ...[p, ...row.means].map((text) => element("td", "number", text)),
        );
      }),
    );
    for (const link of section.querySelectorAll("[data-format]")) {
      const [type, write] = { csv: ["text/csv", comparisonAsCsv], tex: ["application/x-tex", comparisonAsLatex] }[link.dataset.format];
      link.download = `${data.corpus.text}-${first}-against-${second}.${link.dataset.format}`;
      link.href = `data:${type};charset=utf-8,${encodeURIComponent(write(systems, rows, data))}`;
    }
  };
}
