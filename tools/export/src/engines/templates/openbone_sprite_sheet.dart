// Plays an OpenBone sprite sheet export in Flutter, with no other package.

import 'dart:math';
import 'dart:ui' as ui;

import 'package:flutter/scheduler.dart';
import 'package:flutter/services.dart';
import 'package:flutter/widgets.dart';

import 'openbone_atlas.dart';

export 'openbone_atlas.dart';

/// An export's atlas and its decoded sheets. Any number of widgets can share one.
class OpenBoneSpriteSheet {
  OpenBoneSpriteSheet._(this.atlas, this._images);

  /// Loads the asset at [path], which is the first sheet's JSON, and all it names.
  static Future<OpenBoneSpriteSheet> load(
    String path, {
    AssetBundle? bundle,
  }) async {
    final assets = bundle ?? rootBundle;
    Future<ui.Image> decode(String path) async {
      final data = await assets.load(path);
      return decodeImageFromList(
        data.buffer.asUint8List(data.offsetInBytes, data.lengthInBytes),
      );
    }

    final atlas = await OpenBoneAtlas.load(path, assets.loadString);
    return OpenBoneSpriteSheet._(
      atlas,
      await Future.wait(atlas.images.map(decode)),
    );
  }

  final OpenBoneAtlas atlas;
  final List<ui.Image> _images;

  /// The size of every frame before trimming.
  Size get size => Size(atlas.width, atlas.height);

  /// Draws [frame] with its untrimmed top left at the canvas's origin.
  void draw(Canvas canvas, OpenBoneFrame frame, Paint paint) {
    Rect rect(Rectangle<double> r) =>
        Rect.fromLTWH(r.left, r.top, r.width, r.height);
    canvas.drawImageRect(
      _images[frame.sheet],
      rect(frame.source),
      rect(frame.target),
      paint,
    );
  }

  /// Frees the sheets. Nothing may draw them afterwards.
  void dispose() {
    for (final image in _images) {
      image.dispose();
    }
  }
}

/// Plays one animation, from its start whenever [animation] or [sheet] changes.
///
/// It has the size of a frame, or what its parent allows, and keeps the frame's shape.
class OpenBoneSpriteAnimation extends StatefulWidget {
  const OpenBoneSpriteAnimation({
    super.key,
    required this.sheet,
    required this.animation,
    this.filterQuality = FilterQuality.low,
    this.onComplete,
  });

  final OpenBoneSpriteSheet sheet;
  final String animation;
  final FilterQuality filterQuality;

  /// Called at the end of an animation that does not loop.
  final VoidCallback? onComplete;

  @override
  State<OpenBoneSpriteAnimation> createState() =>
      _OpenBoneSpriteAnimationState();
}

class _OpenBoneSpriteAnimationState extends State<OpenBoneSpriteAnimation>
    with SingleTickerProviderStateMixin {
  late final Ticker _ticker = createTicker(_tick);
  late OpenBoneClip _clip;
  late OpenBoneFrame _frame;

  @override
  void initState() {
    super.initState();
    _start();
  }

  @override
  void didUpdateWidget(OpenBoneSpriteAnimation oldWidget) {
    super.didUpdateWidget(oldWidget);
    if (widget.sheet != oldWidget.sheet ||
        widget.animation != oldWidget.animation) {
      _start();
    }
  }

  @override
  void dispose() {
    _ticker.dispose();
    super.dispose();
  }

  void _start() {
    _clip = widget.sheet.atlas.clip(widget.animation);
    _frame = _clip.frames.first;
    _ticker
      ..stop()
      ..start();
  }

  void _tick(Duration elapsed) {
    final seconds = elapsed.inMicroseconds / Duration.microsecondsPerSecond;
    final frame = _clip.frameAt(seconds);
    if (frame != _frame) {
      setState(() => _frame = frame);
    }
    if (_clip.isOverAt(seconds)) {
      _ticker.stop();
      widget.onComplete?.call();
    }
  }

  @override
  Widget build(BuildContext context) => RepaintBoundary(
    child: FittedBox(
      child: CustomPaint(
        size: widget.sheet.size,
        painter: _FramePainter(widget.sheet, _frame, widget.filterQuality),
      ),
    ),
  );
}

class _FramePainter extends CustomPainter {
  const _FramePainter(this.sheet, this.frame, this.filterQuality);

  final OpenBoneSpriteSheet sheet;
  final OpenBoneFrame frame;
  final FilterQuality filterQuality;

  @override
  void paint(Canvas canvas, Size size) =>
      sheet.draw(canvas, frame, Paint()..filterQuality = filterQuality);

  @override
  bool shouldRepaint(_FramePainter oldDelegate) =>
      frame != oldDelegate.frame || filterQuality != oldDelegate.filterQuality;
}
