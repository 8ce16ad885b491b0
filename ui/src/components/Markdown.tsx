// Markdown from outside becomes React elements and text, never markup: nothing in it can load or navigate.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { createElement, Fragment, memo, type ReactNode } from "react";
import styles from "./Markdown.module.css";

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return <div className={styles.markdown}>{all(Lexer.lex(text))}</div>;
});

/** Spread children need no keys, and these never reorder. */
function wrap(tag: string | typeof Fragment, children: ReactNode[]) {
  return createElement(tag, null, ...children);
}

function all(tokens: Token[]) {
  return wrap(Fragment, (tokens as MarkedToken[]).map(one));
}

function one(token: MarkedToken): ReactNode {
  switch (token.type) {
    case "heading":
      // The page has headings of its own above these.
      return wrap(`h${Math.min(token.depth + 2, 6)}`, [all(token.tokens)]);
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return wrap(token.type, [all(token.tokens)]);
    case "list":
      return list(token);
    case "table":
      return table(token);
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return (
        <span className={styles.link} title={token.href}>
          {all(token.tokens)}
        </span>
      );
    case "html":
      return decode(token.text.replace(LAYOUT_TAGS, wordsOf));
    case "image":
      return decode(token.text);
    case "text":
      return token.tokens ? all(token.tokens) : decode(token.text);
    case "escape":
      return token.text;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "br":
    case "hr":
      return wrap(token.type, []);
    default:
      return null;
  }
}

function list({ ordered, start, items }: Tokens.List) {
  const children = wrap(
    Fragment,
    items.map((item) => wrap("li", [all(item.tokens)])),
  );
  return ordered ? <ol start={Number(start)}>{children}</ol> : <ul>{children}</ul>;
}

function table({ header, rows }: Tokens.Table) {
  const row = (cells: Tokens.TableCell[]) =>
    wrap(
      "tr",
      cells.map((cell) => wrap(cell.header ? "th" : "td", [all(cell.tokens)])),
    );
  return wrap("table", [wrap("thead", [row(header)]), wrap("tbody", rows.map(row))]);
}

/** Hidden only for tidiness. Any other tag stays as text, since it may be a placeholder: `<release-name>`. */
const LAYOUT_TAGS =
  /<!--[\s\S]*?-->|<\/?(?:a|b|br|code|details|div|h\d|i|img|p|picture|pre|source|span|summary|sup)(?:\s[^<>]*)?\/?>/gi;

/** What stands for a hidden tag: an image's description, or the gap that it makes between words. */
function wordsOf(tag: string) {
  if (/^<source>$/i.test(tag)) return tag;
  if (/^<\/?(?:a|b|code|i|span|sup)\b/i.test(tag)) return "";
  const alt = /^<img\b.*?\salt=(["'])(.*?)\1/is.exec(tag)?.[2];
  return alt ? ` ${alt} ` : " ";
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: " " };

function decode(text: string) {
  return text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (whole, name) => ENTITIES[name] ?? whole);
}
