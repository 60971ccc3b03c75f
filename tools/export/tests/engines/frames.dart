// Prints what an export's own Dart code shows in the middle of each frame's time.

import 'dart:convert';
import 'dart:io';

import 'openbone_atlas.dart';
import 'readme.dart';

Future<void> main(List<String> arguments) async {
  final atlas = await OpenBoneAtlas.load(
    arguments.single,
    (path) => File(path).readAsString(),
  );

  Object shown(OpenBoneClip clip, int index) {
    final OpenBoneFrame(:sheet, :source, :target) = clip.frameAt(
      (index + 0.5) / clip.fps,
    );
    return {
      'image': atlas.images[sheet],
      'region': [source.left, source.top, source.width, source.height],
      'corner': [target.left - atlas.originX, target.top - atlas.originY],
    };
  }

  Object describe(String name) {
    final clip = atlas.clip(name);
    return {
      'name': name,
      'fps': clip.fps,
      'loop': clip.loop,
      'frames': [for (var i = 0; i < clip.frames.length; i++) shown(clip, i)],
      'afterEnd': shown(clip, clip.frames.length),
    };
  }

  stdout.write(
    jsonEncode({
      'readme': readmeAnimation,
      'clips': atlas.animations.map(describe).toList(),
    }),
  );
}
