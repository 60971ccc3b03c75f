// Prints where the importer would write each clip, in the working folder. Arguments are pairs of a clip's name and file.

using System;
using System.Linq;
using System.Reflection;
using Importer = OpenBone.SpriteSheets.OpenBoneSpriteSheetImporter;

static class ClipPaths
{
    static void Main(string[] args)
    {
        var clips = Enumerable.Range(0, args.Length / 2)
            .Select(index => new Importer.Clip { name = args[2 * index], file = args[2 * index + 1] })
            .ToArray();
        var path = typeof(Importer).GetMethod("ClipPath", BindingFlags.NonPublic | BindingFlags.Static);
        foreach (var clip in clips)
        {
            Console.WriteLine(path.Invoke(null, new object[] { "", clip, clips }));
        }
    }
}
