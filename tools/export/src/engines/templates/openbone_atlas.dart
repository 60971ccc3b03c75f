// Reads the JSON of an OpenBone sprite sheet export. It needs nothing from Flutter.

import 'dart:convert';
import 'dart:math';

typedef _Json = Map<String, dynamic>;

/// One picture of an animation.
class OpenBoneFrame {
  OpenBoneFrame._(this.sheet, _Json json)
    : source = _rectangle(json['frame'] as _Json),
      target = _rectangle(json['spriteSourceSize'] as _Json);

  /// An index into [OpenBoneAtlas.images].
  final int sheet;

  /// Its pixels on the sheet.
  final Rectangle<double> source;

  /// Where those pixels belong in the untrimmed frame.
  final Rectangle<double> target;
}

/// One animation.
class OpenBoneClip {
  OpenBoneClip._(_Json json, this.frames)
    : fps = _number(json['fps']),
      loop = json['loop'] as bool;

  final double fps;
  final bool loop;
  final List<OpenBoneFrame> frames;

  /// The length in seconds.
  double get duration => frames.length / fps;

  /// Whether it has played to its end after [seconds]. A loop never has.
  bool isOverAt(double seconds) => !loop && seconds >= duration;

  /// What shows after [seconds].
  OpenBoneFrame frameAt(double seconds) {
    final index = max(0, (seconds * fps).floor());
    return frames[loop ? index % frames.length : min(index, frames.length - 1)];
  }
}

/// Where the frames of an export lie, and how they play.
class OpenBoneAtlas {
  OpenBoneAtlas._(this.images, this._clips, _Json playback)
    : width = _number((playback['sourceSize'] as _Json)['w']),
      height = _number((playback['sourceSize'] as _Json)['h']),
      originX = _number((playback['origin'] as _Json)['x']),
      originY = _number((playback['origin'] as _Json)['y']);

  /// Reads the first sheet's JSON at [path], and those that it names.
  static Future<OpenBoneAtlas> load(
    String path,
    Future<String> Function(String path) read,
  ) async {
    Future<_Json> parse(String path) async =>
        jsonDecode(await read(path)) as _Json;

    final folder = path.substring(0, path.lastIndexOf('/') + 1);
    final first = await parse(path);
    final meta = first['meta'] as _Json;
    final playback = meta['openbone'] as _Json?;
    if (playback == null || playback['version'] != 1) {
      throw FormatException('$path is not an OpenBone export of version 1');
    }
    final others = meta['related_multi_packs'] as List<dynamic>? ?? [];
    final sheets = [
      first,
      for (final file in others) await parse('$folder$file'),
    ];

    final images = <String>[];
    final frames = <String, OpenBoneFrame>{};
    for (final sheet in sheets) {
      for (final entry in (sheet['frames'] as _Json).entries) {
        frames[entry.key] = OpenBoneFrame._(
          images.length,
          entry.value as _Json,
        );
      }
      images.add('$folder${(sheet['meta'] as _Json)['image']}');
    }

    final clips = <String, OpenBoneClip>{};
    for (final clip in (playback['clips'] as List<dynamic>).cast<_Json>()) {
      final name = clip['name'] as String;
      final names = (first['animations'] as _Json)[name] as List<dynamic>;
      clips[name] = OpenBoneClip._(clip, [for (final n in names) frames[n]!]);
    }
    return OpenBoneAtlas._(images, clips, playback);
  }

  /// The paths of the sheets.
  final List<String> images;

  /// The size of every frame before trimming, in pixels.
  final double width, height;

  /// The skeleton's origin, in pixels from the top left of a frame.
  final double originX, originY;

  final Map<String, OpenBoneClip> _clips;

  /// The names of the animations.
  Iterable<String> get animations => _clips.keys;

  /// Throws an [ArgumentError] if no animation has this [name].
  OpenBoneClip clip(String name) =>
      _clips[name] ??
      (throw ArgumentError.value(name, 'animation', 'not one of $animations'));
}

double _number(Object? json) => (json! as num).toDouble();

Rectangle<double> _rectangle(_Json json) => Rectangle(
  _number(json['x']),
  _number(json['y']),
  _number(json['w']),
  _number(json['h']),
);
