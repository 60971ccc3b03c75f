// Stand-ins for what openbone_controller.dart uses of webview_flutter 4.

import 'package:flutter/widgets.dart';

enum JavaScriptMode { unrestricted }

enum WebResourceErrorType { fileNotFound, webContentProcessTerminated }

class WebResourceError {
  const WebResourceError({this.errorType});
  final WebResourceErrorType? errorType;
}

class NavigationDelegate {
  NavigationDelegate({this.onWebResourceError});
  final void Function(WebResourceError error)? onWebResourceError;
}

class JavaScriptMessage {
  const JavaScriptMessage({required this.message});
  final String message;
}

class WebViewController {
  /// For the test: what was loaded and run, and what the wrapper listens with.
  final List<String> done = [];
  NavigationDelegate? delegate;
  void Function(JavaScriptMessage)? channel;

  Future<void> loadFlutterAsset(String key) async => done.add(key);
  Future<void> loadRequest(Uri uri) async => done.add('$uri');
  Future<void> runJavaScript(String script) async => done.add(script);
  Future<void> setJavaScriptMode(JavaScriptMode mode) async {}
  Future<void> setBackgroundColor(Color color) async {}
  Future<void> setNavigationDelegate(NavigationDelegate it) async =>
      delegate = it;
  Future<void> addJavaScriptChannel(
    String name, {
    required void Function(JavaScriptMessage) onMessageReceived,
  }) async => channel = onMessageReceived;
}

class WebViewWidget extends Widget {
  const WebViewWidget({required WebViewController controller});
}
