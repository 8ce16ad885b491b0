import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { Markdown } from "./Markdown";

const render = (text: string) => renderToStaticMarkup(<Markdown text={text} />);

test.each([
  "<script>alert(1)</script>",
  "text <img src=x onerror=alert(1)> text",
  '<iframe src="https://example.com"></iframe>',
  "<style>body { display: none }</style>",
  "[click](javascript:alert(1))",
  "<https://example.com> and https://example.com",
  "[![badge](https://example.com/badge.svg)](https://example.com)",
  "&lt;script&gt;alert(1)&lt;/script&gt;",
  "| a |\n|---|\n| <a href='https://example.com'>b</a> |",
])("%s neither runs, loads nor navigates", (text) => {
  expect(render(text)).not.toMatch(/<(script|img|iframe|style|a)\b|<[^>]*\s(href|src|on\w+)=/);
});

test("structure is kept", () => {
  const html = render("# Title\n\n- **a** &amp; `b < c`\n\n| Key |\n|---|\n| one |");
  expect(html).toContain("<h3>Title</h3>");
  expect(html).toContain("<li><strong>a</strong> &amp; <code>b &lt; c</code></li>");
  expect(html).toContain("<td>one</td>");
});

test("a placeholder in angle brackets stays readable", () => {
  expect(render("helm install <release-name>")).toContain("helm install &lt;release-name&gt;");
});

test.each([
  ["<b>B</b>old", "Bold"],
  ['<p align="center"><img src="a.png" alt="The parts"> and more</p>', "The parts"],
  ["![Version: 1.2](https://example.com/badge.svg)", "Version: 1.2"],
  ["cp <source> here", "cp &lt;source&gt; here"],
])("%s loses no text", (text, shown) => {
  expect(render(text)).toContain(shown);
});
