// Runs the Flutter wrapper through the life of its page.

import 'package:webview_flutter/webview_flutter.dart';

import '../../../src/webview/files/openbone_controller.dart';

const page = 'assets/openbone/fox/index.html';
const pause = 'OpenBone.receive({"type":"pause"})';
const ready = JavaScriptMessage(
  message:
      '{"type":"ready","animations":[],"stateMachines":[],"skins":[],"inputs":[]}',
);

Future<void> main() async {
  final controller = OpenBoneController();
  final webView = controller.webView;
  controller.onError = webView.done.add;
  void fail(WebResourceErrorType type) =>
      webView.delegate!.onWebResourceError!(WebResourceError(errorType: type));
  Future<void> expect(List<String> wanted) async {
    await Future<void>.delayed(Duration.zero);
    if ('${webView.done}' != '$wanted') throw '${webView.done} is not $wanted';
    webView.done.clear();
  }

  await controller.load('fox');
  webView.channel!(ready);
  fail(WebResourceErrorType.fileNotFound);
  await expect([page]);

  fail(WebResourceErrorType.webContentProcessTerminated);
  controller.pause();
  await expect([page]);
  webView.channel!(ready);
  await expect([pause]);

  await controller.load('fox');
  fail(WebResourceErrorType.webContentProcessTerminated);
  await expect([page, "the page's process has ended"]);

  await controller.dispose();
  fail(WebResourceErrorType.webContentProcessTerminated);
  await expect(['about:blank']);
}
