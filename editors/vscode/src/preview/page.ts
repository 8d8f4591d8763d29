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
  <link rel="stylesheet" href="${url("explorer.css")}">
</head>
<body>
  <script src="${url("webview.js")}"></script>
</body>
</html>`;
}
