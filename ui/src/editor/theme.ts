// One theme serves light and dark, since it is made of tokens.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const syntax = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--code-key)" },
  { tag: [tags.string, tags.labelName, tags.typeName], color: "var(--code-string)" },
  { tag: [tags.comment, tags.meta, tags.punctuation], color: "var(--muted)" },
]);

const control = {
  height: "24px",
  margin: "0",
  padding: "0 var(--s2)",
  border: "1px solid var(--line-strong)",
  borderRadius: "var(--radius)",
  background: "var(--surface)",
  fontSize: "var(--text-sm)",
};

const text = {
  "&": { height: "100%", fontSize: "var(--text-sm)" },
  "&.cm-focused": { outline: "1px solid var(--accent)", outlineOffset: "-1px" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "20px" },
  ".cm-content": { padding: "var(--s2) 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 var(--s3)" },
  ".cm-gutters": { border: "none", background: "none", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", fontSize: "var(--text-xs)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-concealed": { "-webkit-text-security": "disc" },
  ".cm-marked": { background: "var(--accent-soft)", boxShadow: "inset 2px 0 var(--accent)" },
  ".cm-errorLine": { background: "var(--bad-soft)", boxShadow: "inset 2px 0 var(--bad)" },
};

const searchPanel = {
  ".cm-panels": { zIndex: "1", background: "var(--sunken)", color: "var(--text)" },
  ".cm-panels-top": { borderBottom: "1px solid var(--line)" },
  ".cm-panel.cm-search": {
    display: "flex",
    gap: "var(--s1)",
    padding: "var(--s2) var(--s8) var(--s2) var(--s4)",
  },
  ".cm-panel.cm-search .cm-textfield": { ...control, flex: "0 1 240px", outlineOffset: "-1px" },
  ".cm-panel.cm-search .cm-button": { ...control, flex: "none", textTransform: "capitalize" },
  ".cm-panel.cm-search [name=close]": { top: "10px", right: "var(--s4)", fontSize: "var(--text-lg)" },
  ".cm-panel.cm-search :is(label, br, [name=select], [name^=replace])": { display: "none" },
  ".cm-searchMatch": { background: "var(--selection)" },
  ".cm-searchMatch-selected": { outline: "1px solid var(--accent)" },
};

// The signs in the margin say what the colours say.
const sign = (content: string, color: string) => ({
  content: `"${content}"`,
  position: "absolute",
  left: "2px",
  color,
});

const diff = {
  "&.cm-merge-b .cm-changedLine": { position: "relative", background: "var(--good-soft)" },
  "&.cm-merge-b .cm-changedLine::before": sign("+", "var(--good)"),
  "&.cm-merge-b .cm-changedText": { background: "none", borderBottom: "1px solid var(--good)" },
  "&.cm-merge-b .cm-deletedChunk": { padding: "0", background: "var(--bad-soft)" },
  "&.cm-merge-b div.cm-deletedLine": { position: "relative", padding: "0 var(--s3)" },
  "&.cm-merge-b div.cm-deletedLine::before": sign("−", "var(--bad)"),
  "&.cm-merge-b .cm-deletedChunk .cm-deletedText": {
    background: "none",
    borderBottom: "1px solid var(--bad)",
  },
  "&.cm-merge-b .cm-changeGutter": { visibility: "hidden" },
  "&.cm-merge-b .cm-collapsedLines": {
    background: "var(--hover)",
    color: "var(--muted)",
    fontFamily: "var(--font)",
  },
  ".cm-collapsedLines::before, .cm-collapsedLines::after": { display: "none" },
};

export const theme = [EditorView.theme({ ...text, ...searchPanel, ...diff }), syntaxHighlighting(syntax)];
