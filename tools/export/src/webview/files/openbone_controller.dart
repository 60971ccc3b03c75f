import 'dart:convert';

import 'package:flutter/widgets.dart';
import 'package:webview_flutter/webview_flutter.dart';

typedef _Json = Map<String, dynamic>;

double _number(Object? value) => (value as num?)?.toDouble() ?? double.nan;

List<String> _names(Object? list) => List<String>.from(list as List<dynamic>);

List<OpenBoneInput> _inputs(Object? list) => [
  for (final input in list as List<dynamic>) OpenBoneInput._(input as _Json),
];

/// An input of the running state machine.
class OpenBoneInput {
  OpenBoneInput._(_Json json)
    : name = json['name'] as String,
      type = json['type'] as String,
      value = json['value'] is num ? _number(json['value']) : json['value'];

  final String name;
  final String type;

  /// A bool, a double or a String, and null for a trigger.
  final Object? value;
}

/// What the document holds, and the size of its artboard.
class OpenBoneInfo {
  OpenBoneInfo._(_Json json)
    : animations = _names(json['animations']),
      stateMachines = _names(json['stateMachines']),
      skins = _names(json['skins']),
      inputs = _inputs(json['inputs']),
      size = Size(_number(json['width']), _number(json['height']));

  final List<String> animations;
  final List<String> stateMachines;
  final List<String> skins;
  final List<OpenBoneInput> inputs;
  final Size size;
}

/// An event from an animation's key, a listener or a script.
class OpenBoneEvent {
  OpenBoneEvent._(_Json json)
    : name = json['name'] as String,
      time = _number(json['time']),
      intValue = (json['int'] as num? ?? 0).toInt(),
      floatValue = _number(json['float']),
      stringValue = json['string'] as String;

  final String name;
  final double time;
  final int intValue;
  final double floatValue;
  final String stringValue;
}

/// A layer of the state machine entered a state.
class OpenBoneStateChange {
  OpenBoneStateChange._(_Json json)
    : layer = json['layer'] as String,
      from = json['from'] as String?,
      to = json['to'] as String;

  final String layer;
  final String? from;
  final String to;
}

/// Plays an OpenBone package from the app's assets, in an [OpenBoneView].
///
/// Commands wait until the player is ready.
class OpenBoneController {
  OpenBoneController({
    this.onReady,
    this.onEvent,
    this.onStateChange,
    this.onInputs,
    this.onError,
  });

  ValueChanged<OpenBoneInfo>? onReady;
  ValueChanged<OpenBoneEvent>? onEvent;
  ValueChanged<OpenBoneStateChange>? onStateChange;
  ValueChanged<List<OpenBoneInput>>? onInputs;
  ValueChanged<String>? onError;

  final WebViewController webView = WebViewController();
  final List<_Json> _waiting = [];
  Future<void>? _setUp;
  String? _loaded;
  bool _isReady = false;
  bool _isDisposed = false;

  bool get isReady => _isReady;

  /// Loads `assets/openbone/NAME/index.html`.
  Future<void> load(String name) async {
    _loaded = name;
    _isReady = false;
    await (_setUp ??= _configure());
    if (_isDisposed) return;
    await webView.loadFlutterAsset('assets/openbone/$name/index.html');
  }

  /// Ends the page and its sound, which would play on without a view.
  Future<void> dispose() async {
    _isDisposed = true;
    _isReady = false;
    _waiting.clear();
    await webView.loadRequest(Uri.parse('about:blank'));
  }

  void setBool(String name, bool value) => _setInput(name, value);

  /// JSON has no NaN. The player answers a missing value with an error.
  void setNumber(String name, num value) =>
      _setInput(name, value.isFinite ? value : null);

  void setString(String name, String value) => _setInput(name, value);

  void fire(String name) => _send({'type': 'fire', 'name': name});

  /// Resumes. With an [animation], it leaves the state machine and plays that.
  void play({String? animation, bool loop = true}) =>
      _send({'type': 'play', 'animation': animation, 'loop': loop});

  void pause() => _send({'type': 'pause'});

  /// Null is the default skin.
  void setSkin(String? name) => _send({'type': 'setSkin', 'name': name});

  /// Null is the first state machine.
  void useStateMachine([String? name]) =>
      _send({'type': 'useStateMachine', 'name': name});

  /// The answer comes to [onInputs].
  void getInputs() => _send({'type': 'getInputs'});

  void setMuted(bool muted) => _send({'type': 'setMuted', 'muted': muted});

  /// A null [bus] is the master.
  void setBusMuted(String? bus, bool muted) =>
      _send({'type': 'setBusMuted', 'bus': bus, 'muted': muted});

  void toggleBusMuted(String? bus) =>
      _send({'type': 'setBusMuted', 'bus': bus, 'muted': 'toggle'});

  Future<void> _configure() async {
    await webView.setJavaScriptMode(JavaScriptMode.unrestricted);
    await webView.setBackgroundColor(const Color(0x00000000));
    await webView.setNavigationDelegate(
      NavigationDelegate(onWebResourceError: _noticeDeath),
    );
    await webView.addJavaScriptChannel(
      'OpenBoneHost',
      onMessageReceived: (message) =>
          _receive(jsonDecode(message.message) as _Json),
    );
  }

  /// iOS ends a page to free memory.
  void _noticeDeath(WebResourceError error) {
    const death = WebResourceErrorType.webContentProcessTerminated;
    if (_isDisposed || error.errorType != death) return;
    // A page that ended before it was ready would only end again.
    final name = _isReady ? _loaded : null;
    if (name != null) {
      load(name).catchError((Object error) => onError?.call('$error'));
    } else {
      onError?.call("the page's process has ended");
    }
  }

  void _setInput(String name, Object? value) =>
      _send({'type': 'setInput', 'name': name, 'value': value});

  void _send(_Json command) {
    if (_isDisposed) return;
    if (!_isReady) {
      _waiting.add(command);
      return;
    }
    webView
        .runJavaScript('OpenBone.receive(${jsonEncode(command)})')
        .catchError((Object error) => onError?.call('$error'));
  }

  void _receive(_Json message) {
    if (_isDisposed) return;
    switch (message['type']) {
      case 'ready':
        _isReady = true;
        _waiting.forEach(_send);
        _waiting.clear();
        onReady?.call(OpenBoneInfo._(message));
      case 'event':
        onEvent?.call(OpenBoneEvent._(message));
      case 'stateChange':
        onStateChange?.call(OpenBoneStateChange._(message));
      case 'inputs':
        onInputs?.call(_inputs(message['inputs']));
      case 'error':
        onError?.call(message['message'] as String);
    }
  }
}

/// Shows what its controller plays, as large as its parent allows.
class OpenBoneView extends StatelessWidget {
  const OpenBoneView({super.key, required this.controller});

  final OpenBoneController controller;

  @override
  Widget build(BuildContext context) =>
      WebViewWidget(controller: controller.webView);
}
