import * as vscode from "vscode";

/** The HTML contains no text from the user's file, and may load only the extension's own assets. */
export function pageHtml(webview: vscode.Webview, assets: vscode.Uri): string {
  const url = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, file)).toString();
  const source = webview.cspSource;
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy"
        content="default-src 'none'; script-src ${source}; style-src ${source}">
  <link rel="stylesheet" href="${url("preview.css")}">
</head>
<body>
  <nav>
    <button id="neighbourhood" title="Draw the node under the cursor and its neighbours">Around the cursor</button>
    <button id="overview" title="Draw the graph with its name scopes collapsed">Whole graph</button>
    <button id="back" title="Close this name scope" hidden>Back</button>
    <button id="zoom-out" title="Zoom out">&minus;</button>
    <button id="zoom-in" title="Zoom in">+</button>
    <button id="fit" title="Fit the picture in the panel">Fit</button>
  </nav>
  <p id="caption" role="status">Drawing&hellip;</p>
  <main id="picture"></main>
  <script src="${url("preview.js")}"></script>
</body>
</html>`;
}
