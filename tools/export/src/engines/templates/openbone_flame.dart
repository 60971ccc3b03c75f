// Plays an OpenBone sprite sheet export in the Flame game engine.

import 'dart:ui';

import 'package:flame/components.dart';

import 'openbone_sprite_sheet.dart';

/// Plays the animations of one export. Its position is the skeleton's origin.
class OpenBoneSpriteComponent extends PositionComponent {
  OpenBoneSpriteComponent(
    this.sheet,
    String animation, {
    super.position,
    super.scale,
    super.angle,
    super.priority,
    this.onComplete,
  }) : _clip = sheet.atlas.clip(animation),
       super(
         size: Vector2(sheet.atlas.width, sheet.atlas.height),
         anchor: Anchor(
           sheet.atlas.originX / sheet.atlas.width,
           sheet.atlas.originY / sheet.atlas.height,
         ),
       );

  final OpenBoneSpriteSheet sheet;

  /// Called at the end of an animation that does not loop.
  void Function()? onComplete;

  /// What the frames are drawn with.
  final Paint paint = Paint()..filterQuality = FilterQuality.low;

  OpenBoneClip _clip;
  double _seconds = 0;

  /// Plays [animation] from its start.
  void play(String animation) {
    _clip = sheet.atlas.clip(animation);
    _seconds = 0;
  }

  @override
  void update(double dt) {
    if (_clip.isOverAt(_seconds)) {
      return;
    }
    _seconds += dt;
    if (_clip.isOverAt(_seconds)) {
      onComplete?.call();
    }
  }

  @override
  void render(Canvas canvas) {
    canvas
      ..save()
      ..scale(width / sheet.atlas.width, height / sheet.atlas.height);
    sheet.draw(canvas, _clip.frameAt(_seconds), paint);
    canvas.restore();
  }
}
