// The part of Unity's API that the importer uses, declared so that it can be compiled without Unity.
// Nothing here runs, and a wrong declaration would hide the same mistake in the importer.

using System;
using System.Collections.Generic;
using UnityEngine;

namespace UnityEngine
{
    public class Object { public string name; }
    public class Sprite : Object { }
    public class SpriteRenderer : Object { }
    public class AnimationClip : Object { public float frameRate; }
    public struct Rect { public Rect(float x, float y, float width, float height) { } }
    public struct Vector2 { public Vector2(float x, float y) { } }
    public enum SpriteAlignment { Custom }
    public enum SpriteMeshType { FullRect }
    public static class Debug { public static void Log(object message) { } }
    public static class JsonUtility { public static T FromJson<T>(string json) => default(T); }
    public static class Mathf { public static int NextPowerOfTwo(int value) => 0; }
}

namespace UnityEditor
{
    using Object = UnityEngine.Object;

    public sealed class MenuItem : Attribute { public MenuItem(string itemName, bool isValidateFunction = false) { } }
    public static class Selection { public static Object activeObject; }
    public static class EditorUtility { public static void SetDirty(Object target) { } }
    public struct GUID { public static GUID Generate() => default(GUID); }
    public enum TextureImporterType { Sprite }
    public enum SpriteImportMode { Multiple }
    public enum TextureImporterCompression { Uncompressed }
    public enum TextureImporterNPOTScale { None }
    public class TextureImporterSettings { public SpriteMeshType spriteMeshType; }
    public class AnimationClipSettings { public bool loopTime; }
    public struct ObjectReferenceKeyframe { public float time; public Object value; }
    public class SpriteNameFileIdPair { public SpriteNameFileIdPair(string name, GUID fileId) { } }

    public static class AssetDatabase
    {
        public static string GetAssetPath(Object assetObject) => null;
        public static Object[] LoadAllAssetsAtPath(string assetPath) => null;
        public static T LoadAssetAtPath<T>(string assetPath) where T : Object => null;
        public static void CreateAsset(Object asset, string path) { }
        public static void SaveAssets() { }
    }

    public class AssetImporter : Object
    {
        public static AssetImporter GetAtPath(string path) => null;
        public void SaveAndReimport() { }
    }

    public class TextureImporter : AssetImporter
    {
        public TextureImporterType textureType;
        public SpriteImportMode spriteImportMode;
        public TextureImporterCompression textureCompression;
        public TextureImporterNPOTScale npotScale;
        public bool mipmapEnabled, alphaIsTransparency;
        public float spritePixelsPerUnit;
        public int maxTextureSize;
        public void ReadTextureSettings(TextureImporterSettings dest) { }
        public void SetTextureSettings(TextureImporterSettings src) { }
    }

    public class SpriteRect
    {
        public string name;
        public GUID spriteID;
        public Rect rect;
        public SpriteAlignment alignment;
        public Vector2 pivot;
    }

    public struct EditorCurveBinding
    {
        public static EditorCurveBinding PPtrCurve(string path, Type type, string property) => default(EditorCurveBinding);
    }

    public static class AnimationUtility
    {
        public static void SetObjectReferenceCurve(AnimationClip clip, EditorCurveBinding binding, ObjectReferenceKeyframe[] keyframes) { }
        public static AnimationClipSettings GetAnimationClipSettings(AnimationClip clip) => null;
        public static void SetAnimationClipSettings(AnimationClip clip, AnimationClipSettings settings) { }
    }
}

namespace UnityEditor.U2D.Sprites
{
    public class SpriteDataProviderFactories
    {
        public void Init() { }
        public ISpriteEditorDataProvider GetSpriteEditorDataProviderFromObject(UnityEngine.Object obj) => null;
    }

    public interface ISpriteEditorDataProvider
    {
        void InitSpriteEditorDataProvider();
        SpriteRect[] GetSpriteRects();
        void SetSpriteRects(SpriteRect[] spriteRects);
        T GetDataProvider<T>() where T : class;
        void Apply();
    }

    public interface ISpriteNameFileIdDataProvider
    {
        void SetNameFileIdPairs(IEnumerable<SpriteNameFileIdPair> nameFileIdPairs);
    }
}
