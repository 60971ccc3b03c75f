// Turns an OpenBone sprite sheet export into sprites and animation clips.
// It belongs in a folder named Editor, once in a project, and needs the 2D Sprite package.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEditor.U2D.Sprites;
using UnityEngine;

namespace OpenBone.SpriteSheets
{
    public static class OpenBoneSpriteSheetImporter
    {
        // The importer of the OpenBone editor's exports has "Import Sprite Sheet", and a project may hold both.
        const string Menu = "Assets/OpenBone/Import Sprites and Clips";
        const int Version = 1;

        [Serializable]
        public sealed class Manifest
        {
            public int version;
            public float pixelsPerUnit;
            public Sheet[] sheets;
            public Frame[] frames;
            public Clip[] clips;
        }

        [Serializable]
        public sealed class Sheet
        {
            public string image;
            public int width, height;
        }

        /// <summary>Already in Unity's terms: y counts from the bottom, and the pivot includes the trim.</summary>
        [Serializable]
        public sealed class Frame
        {
            public string name;
            public int sheet, x, y, width, height;
            public float pivotX, pivotY;

            /// <summary>The frame that looks the same and has the sprite, or empty.</summary>
            public string alias;
        }

        [Serializable]
        public sealed class Clip
        {
            public string name;

            /// <summary>Absent from the OpenBone editor's exports.</summary>
            public string file;
            public float fps;
            public bool loop;
            public string[] frames;
        }

        [MenuItem(Menu, true)]
        public static bool CanImportSelection()
        {
            var path = AssetDatabase.GetAssetPath(Selection.activeObject);
            return path != null && path.EndsWith(".unity.json", StringComparison.Ordinal);
        }

        [MenuItem(Menu)]
        public static void ImportSelection()
        {
            Import(AssetDatabase.GetAssetPath(Selection.activeObject));
        }

        /// <summary>Imports the export whose .unity.json is the asset at <paramref name="path"/>.</summary>
        public static void Import(string path)
        {
            var manifest = JsonUtility.FromJson<Manifest>(File.ReadAllText(path));
            if (manifest == null || manifest.version != Version)
            {
                throw new InvalidDataException($"{path} is not an OpenBone export of version {Version}.");
            }

            var folder = path.Substring(0, path.LastIndexOf('/') + 1);
            var sprites = new Dictionary<string, Sprite>();
            var stored = manifest.frames.Where(frame => string.IsNullOrEmpty(frame.alias));
            foreach (var frames in stored.GroupBy(frame => frame.sheet))
            {
                var sheet = manifest.sheets[frames.Key];
                var image = folder + sheet.image;
                Slice(Configure(image, sheet, manifest.pixelsPerUnit), frames);
                foreach (var sprite in AssetDatabase.LoadAllAssetsAtPath(image).OfType<Sprite>())
                {
                    sprites[sprite.name] = sprite;
                }
            }
            foreach (var frame in manifest.frames.Where(frame => !string.IsNullOrEmpty(frame.alias)))
            {
                sprites[frame.name] = sprites[frame.alias];
            }

            foreach (var clip in manifest.clips)
            {
                WriteClip(ClipPath(folder, clip, manifest.clips), clip, sprites);
            }
            AssetDatabase.SaveAssets();
            Debug.Log($"OpenBone: imported {manifest.clips.Length} clips from {path}.");
        }

        /// <summary>The OpenBone editor's importer names a clip after its animation, and controllers may hold that clip.</summary>
        static string ClipPath(string folder, Clip clip, Clip[] all)
        {
            var named = string.Join("_", clip.name.Split(Path.GetInvalidFileNameChars())) + ".anim";
            var isTaken = all.Any(other => string.Equals(other.file, named, StringComparison.OrdinalIgnoreCase));
            var isThere = !isTaken && File.Exists(folder + named);
            return folder + (isThere || string.IsNullOrEmpty(clip.file) ? named : clip.file);
        }

        static TextureImporter Configure(string path, Sheet sheet, float pixelsPerUnit)
        {
            var importer = AssetImporter.GetAtPath(path) as TextureImporter;
            if (importer == null)
            {
                throw new FileNotFoundException($"The sheet {path} is missing.");
            }

            importer.textureType = TextureImporterType.Sprite;
            importer.spriteImportMode = SpriteImportMode.Multiple;
            importer.textureCompression = TextureImporterCompression.Uncompressed;
            importer.mipmapEnabled = false;
            importer.alphaIsTransparency = true;
            importer.npotScale = TextureImporterNPOTScale.None;
            importer.spritePixelsPerUnit = pixelsPerUnit;
            // Unity would shrink a larger sheet.
            var side = Mathf.NextPowerOfTwo(Math.Max(sheet.width, sheet.height));
            importer.maxTextureSize = Math.Max(importer.maxTextureSize, side);

            // A tight mesh would cut off faint glows and shadows.
            var settings = new TextureImporterSettings();
            importer.ReadTextureSettings(settings);
            settings.spriteMeshType = SpriteMeshType.FullRect;
            importer.SetTextureSettings(settings);
            importer.SaveAndReimport();
            return importer;
        }

        static void Slice(TextureImporter importer, IEnumerable<Frame> frames)
        {
            var factories = new SpriteDataProviderFactories();
            factories.Init();
            var provider = factories.GetSpriteEditorDataProviderFromObject(importer);
            provider.InitSpriteEditorDataProvider();

            // Scenes and prefabs refer to a sprite by its id, so a name keeps the id that it has.
            var ids = new Dictionary<string, GUID>();
            foreach (var old in provider.GetSpriteRects())
            {
                ids[old.name] = old.spriteID;
            }
            var rects = frames.Select(frame => new SpriteRect
            {
                name = frame.name,
                spriteID = ids.ContainsKey(frame.name) ? ids[frame.name] : GUID.Generate(),
                rect = new Rect(frame.x, frame.y, frame.width, frame.height),
                alignment = SpriteAlignment.Custom,
                pivot = new Vector2(frame.pivotX, frame.pivotY),
            }).ToArray();

            provider.SetSpriteRects(rects);
            provider.GetDataProvider<ISpriteNameFileIdDataProvider>()
                .SetNameFileIdPairs(rects.Select(rect => new SpriteNameFileIdPair(rect.name, rect.spriteID)).ToList());
            provider.Apply();
            importer.SaveAndReimport();
        }

        /// <summary>A clip that exists is changed in place, so that controllers keep it.</summary>
        static void WriteClip(string path, Clip clip, Dictionary<string, Sprite> sprites)
        {
            var asset = AssetDatabase.LoadAssetAtPath<AnimationClip>(path);
            if (asset == null)
            {
                asset = new AnimationClip();
                AssetDatabase.CreateAsset(asset, path);
            }

            // One key for each frame and none at the end, as in the clips that Unity makes of sprites.
            asset.frameRate = clip.fps;
            var keys = clip.frames.Select(
                (frame, index) => new ObjectReferenceKeyframe { time = index / clip.fps, value = sprites[frame] });
            var binding = EditorCurveBinding.PPtrCurve("", typeof(SpriteRenderer), "m_Sprite");
            AnimationUtility.SetObjectReferenceCurve(asset, binding, keys.ToArray());

            var settings = AnimationUtility.GetAnimationClipSettings(asset);
            settings.loopTime = clip.loop;
            AnimationUtility.SetAnimationClipSettings(asset, settings);
            EditorUtility.SetDirty(asset);
        }
    }
}
