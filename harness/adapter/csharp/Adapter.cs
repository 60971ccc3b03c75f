// Makes a C# runtime for OpenBone a port that `obone` can check. It needs .NET 8 or later.
//
//   dotnet new console -o adapter       (then save this file as adapter/Program.cs)
//   dotnet add adapter reference RUNTIME.csproj
//   dotnet build adapter -c Release -o bin
//   obone check --port "dotnet bin/adapter.dll"
//
// Only the classes from `RuntimePort` on know the runtime. The rest speaks the port protocol.

#nullable enable

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.Json;
using System.Text.Json.Serialization;
using OpenBone;

namespace OpenBoneAdapter;

/// <summary>Answers each line of the standard input with a line on the standard output.</summary>
internal sealed class Adapter(IPort port)
{
    /// <summary>This writes ASCII, the same in every culture, and spells NaN and the infinities as the protocol does.</summary>
    private static readonly JsonSerializerOptions Options = new()
    {
        NumberHandling = JsonNumberHandling.AllowNamedFloatingPointLiterals,
    };

    private ISession? session;

    private ISession Loaded => session ?? throw new InvalidOperationException("no document is loaded");

    private static void Main()
    {
        var utf8 = new UTF8Encoding(encoderShouldEmitUTF8Identifier: false);
        using var requests = new StreamReader(Console.OpenStandardInput(), utf8);
        using var replies = new StreamWriter(Console.OpenStandardOutput(), utf8) { NewLine = "\n" };
        Console.SetOut(Console.Error); // Whatever the runtime prints must not pass for a reply.
        var adapter = new Adapter(new RuntimePort());
        while (requests.ReadLine() is string line)
        {
            if (!string.IsNullOrWhiteSpace(line))
            {
                replies.WriteLine(adapter.Reply(line));
                replies.Flush();
            }
        }
    }

    private static string Text(Fields reply) => JsonSerializer.Serialize(reply, Options);

    /// <summary>.NET cannot catch a stack overflow. The process then ends, and `obone` starts another.</summary>
    private string Reply(string line)
    {
        try
        {
            return Text(Answer(JsonSerializer.Deserialize<JsonElement>(line)));
        }
        catch (RefusedException refusal)
        {
            return Text(new() { ["refused"] = refusal.Message });
        }
        catch (UnsupportedException lack)
        {
            return Text(new() { ["unsupported"] = lack.Message });
        }
        catch (Exception crash)
        {
            session = null;
            var lines = crash.ToString().Split('\n', StringSplitOptions.TrimEntries);
            return Text(new() { ["error"] = string.Join(", ", lines.Take(4)) });
        }
    }

    private Fields Answer(JsonElement request)
    {
        switch (request.Text("call"))
        {
            case "hello":
                return port.Hello().With("protocol", 1);
            case "vector":
                return new() { ["out"] = port.Vector(request.Text("name") ?? "", request.GetProperty("in")) };
            case "load":
                session = null;
                session = port.Load(request.GetProperty("base64").GetBytesFromBase64(), request);
                return [];
            case "advance":
                Repeat(Loaded.Advance, request.Number("dt"), request.Whole("steps"));
                return [];
            case "sample":
                return new() { ["sample"] = Loaded.Sample() };
            case "bench":
                var time = Repeat(Loaded.Frame, request.Number("dt"), request.Whole("frames"));
                return new() { ["nanoseconds"] = time.TotalNanoseconds };
            case var name:
                Loaded.Call(name ?? "", request);
                return [];
        }
    }

    private static TimeSpan Repeat(Action<double> step, double dt, int times)
    {
        long start = Stopwatch.GetTimestamp();
        for (int done = 0; done < times; done++)
        {
            step(dt);
        }
        return Stopwatch.GetElapsedTime(start);
    }
}

/// <summary>A runtime. Any exception but the two below counts as its crash.</summary>
internal interface IPort
{
    /// <summary>Gives the port's <c>name</c>, and says which calls, features and vectors it has.</summary>
    Fields Hello();

    /// <summary>Computes one of the primitives that the handshake lists as <c>vectors</c>, from a list of arguments.</summary>
    object Vector(string name, JsonElement args);

    /// <summary>Makes an instance of a file, given the other fields of <c>load</c>.</summary>
    ISession Load(byte[] file, JsonElement request);
}

/// <summary>One instance of a document.</summary>
internal interface ISession
{
    void Advance(double dt);

    /// <summary>Makes any call of the protocol that has no method of its own here.</summary>
    void Call(string name, JsonElement request);

    /// <summary>Gives the pose and the draw list, with all that was heard since the last sample.</summary>
    Fields Sample();

    /// <summary>Does what <c>bench</c> times: advances, builds the draw list, and keeps nothing.</summary>
    void Frame(double dt);
}

/// <summary>The document is invalid, or a call names something that the document lacks.</summary>
internal sealed class RefusedException(string why) : Exception(why);

/// <summary>The request is for something that the handshake does not claim.</summary>
internal sealed class UnsupportedException(string what) : Exception(what);

/// <summary>A JSON object to write.</summary>
internal sealed class Fields : Dictionary<string, object?>
{
    /// <summary>Adds a field unless it is null, since one that does not apply has to be left out.</summary>
    public Fields With(string key, object? value)
    {
        if (value is not null)
        {
            this[key] = value;
        }
        return this;
    }
}

/// <summary>Reads the fields of a JSON object.</summary>
internal static class Reading
{
    /// <summary>Gives null for a field that is null or absent.</summary>
    public static JsonElement? Field(this JsonElement fields, string key) =>
        fields.TryGetProperty(key, out var value) && value.ValueKind != JsonValueKind.Null ? value : null;

    public static string? Text(this JsonElement fields, string key) => fields.Field(key)?.GetString();

    /// <summary>Gives null for anything but true and false.</summary>
    public static bool? Flag(this JsonElement fields, string key) => fields.Field(key)?.Scalar() as bool?;

    public static double Number(this JsonElement fields, string key) => fields.GetProperty(key).Number();

    public static int Whole(this JsonElement fields, string key) => (int)fields.Number(key);

    /// <summary>Reads a number, or one of the strings that stand for those which JSON lacks.</summary>
    public static double Number(this JsonElement value) =>
        value.Scalar() is string word ? double.Parse(word, CultureInfo.InvariantCulture) : value.GetDouble();

    public static double[] Numbers(this JsonElement list) => [.. list.EnumerateArray().Select(Number)];

    /// <summary>Gives a boolean, a double, a string or null.</summary>
    public static object? Scalar(this JsonElement value) => value.ValueKind switch
    {
        JsonValueKind.True or JsonValueKind.False => value.GetBoolean(),
        JsonValueKind.Number => value.GetDouble(),
        _ => value.GetString(),
    };
}

// ---- The runtime: all below this line is particular to it. ----

/// <summary>The runtime in <c>runtimes/csharp/src/OpenBone.Runtime</c> of UXCentury/open-bone.</summary>
internal sealed class RuntimePort : IPort
{
    private static readonly Dictionary<string, Func<JsonElement, object>> Primitives = new()
    {
        ["sin"] = a => Math.Sin(a[0].Number()),
        ["cos"] = a => Math.Cos(a[0].Number()),
        ["tan"] = a => Math.Tan(a[0].Number()),
        ["acos"] = a => Math.Acos(a[0].Number()),
        ["exp"] = a => Math.Exp(a[0].Number()),
        ["round"] = a => Js.Round(a[0].Number()),
        ["atan2"] = a => Math.Atan2(a[0].Number(), a[1].Number()),
        ["hypot"] = a => Js.Hypot(a[0].Number(), a[1].Number()),
        ["number-to-string"] = a => Js.NumberToString(a[0].Number()),
        ["to-fixed"] = a => Js.ToFixed(a[0].Number(), (int)a[1].Number()),
        ["rng"] = a => Enumerable.Repeat(new Rng((uint)a[0].Number()), 8).Select(rng => rng.Next()).ToArray(),
        ["hash"] = a => Rng.HashString(a[0].GetString()),
        ["curve"] = a => MathUtil.EvalCurve(Bezier(a[0].Numbers()), a[1].Number()),
        ["triangulate"] = a => Earcut.Triangulate(a[0].Numbers()),
    };

    /// <summary>To check scripts too, make this the <c>JintScriptHost</c> of OpenBone.Scripting.Jint.</summary>
    private static IScriptHost? ScriptHost => null;

    public Fields Hello() => new()
    {
        ["name"] = "OpenBone for C#",
        ["without"] = ScriptHost is null ? ["scripts"] : Array.Empty<string>(),
        ["vectors"] = Primitives.Keys,
    };

    public object Vector(string name, JsonElement args) =>
        Primitives.TryGetValue(name, out var compute) ? compute(args) : throw new UnsupportedException($"the vector {name}");

    public ISession Load(byte[] file, JsonElement request)
    {
        var options = new StateMachineOptions { ScriptHost = request.Flag("scripts") == false ? null : ScriptHost };
        try
        {
            return new RuntimeSession(OpenBoneInstance.Load(file, options), request);
        }
        catch (Exception refusal) when (refusal is OpenBoneFormatException or OpenBone.Json.JsonException)
        {
            throw new RefusedException(refusal.Message);
        }
    }

    private static Curve Bezier(double[] c) => new() { Kind = CurveKind.Bezier, X1 = c[0], Y1 = c[1], X2 = c[2], Y2 = c[3] };
}

/// <summary>An instance, and what it has reported since the last sample.</summary>
internal sealed class RuntimeSession : ISession
{
    private readonly OpenBoneInstance instance;
    private readonly Skeleton skeleton;
    private readonly bool detail;
    private readonly JsonElement? queries;
    private readonly List<FiredEvent> events = [];
    private readonly List<AudioCommand> audio = [];
    private readonly List<Fields> reports = [];

    public RuntimeSession(OpenBoneInstance instance, JsonElement load)
    {
        this.instance = instance;
        skeleton = instance.Skeleton;
        detail = load.Flag("detail") == true;
        queries = load.Field("queries");
        instance.Event += events.Add;
        instance.AudioCommand += audio.Add;
    }

    private StateMachineInstance Machine =>
        instance.StateMachine ?? throw new RefusedException("no state machine is running");

    public void Advance(double dt) => instance.Advance(dt);

    public void Frame(double dt)
    {
        instance.Advance(dt);
        GC.KeepAlive(instance.DrawList());
        Forget();
    }

    public void Call(string name, JsonElement request)
    {
        try
        {
            Dispatch(name, request);
        }
        // Its subclasses, such as the one for an index out of range, are crashes.
        catch (ArgumentException refusal) when (refusal.GetType() == typeof(ArgumentException))
        {
            throw new RefusedException(refusal.Message);
        }
    }

    public Fields Sample()
    {
        var items = instance.DrawList();
        var masks = items.Select(item => item.Clip).OfType<ClipRegion>().Distinct().ToList();
        var sample = new Fields
        {
            ["bones"] = skeleton.Bones.ConvertAll(bone => Matrix(bone.World)),
            ["slots"] = skeleton.Slots.ConvertAll<object?[]>(slot => [slot.AttachmentName, slot.Color, slot.Dark?[..3]]),
            ["draw"] = items.ConvertAll(item => Item(item, masks)),
            ["events"] = events.ConvertAll(e => new { name = e.Name, time = e.Time, @int = e.Int, @float = e.Float, @string = e.String }),
            ["audio"] = audio.ConvertAll(Command),
        };
        if (detail)
        {
            sample["masks"] = masks.ConvertAll(mask => new { vertices = Widen(mask.Polygon), indices = mask.Indices });
            sample["reports"] = reports.ToArray();
        }
        Forget();
        return sample
            .With("states", instance.StateMachine?.ActiveStates)
            .With("bounds", queries is JsonElement asked ? Bounds(asked) : null);
    }

    private static double[] Matrix(Affine m) => [m.A, m.B, m.C, m.D, m.X, m.Y];

    /// <summary>The digits of a float, read as a double and then rounded, can give another float.</summary>
    private static double[]? Widen(float[]? numbers) => numbers is null ? null : Array.ConvertAll(numbers, n => (double)n);

    private static object Command(AudioCommand c) => c.Type switch
    {
        "play" => new
        {
            type = c.Type,
            id = c.Id,
            sound = c.Sound,
            asset = c.Asset,
            bus = c.Bus,
            volume = c.Volume,
            rate = c.Rate,
            loop = c.Loop,
            fadeIn = c.FadeIn,
            source = c.Source,
        },
        "stop" => new { type = c.Type, id = c.Id, fade = c.Fade },
        "fade" => new { type = c.Type, id = c.Id, volume = c.Volume, duration = c.Duration },
        _ => new { type = c.Type, bus = c.Bus, muted = c.Muted },
    };

    private static Fields Style(TextDraw text) => new()
    {
        ["font"] = text.Font,
        ["size"] = text.Size,
        ["weight"] = text.Weight,
        ["align"] = text.Align,
        ["width"] = text.Width,
        ["height"] = text.Height,
        ["fill"] = text.Fill,
        ["outline"] = text.Outline,
        ["outlineWidth"] = text.OutlineWidth,
        ["matrix"] = Matrix(text.Matrix),
    };

    private void Dispatch(string name, JsonElement r)
    {
        var tracks = instance.AnimationState;
        bool loop = r.Flag("loop") == true;
        switch (name)
        {
            case "play":
                instance.Play(r.Text("animation"), loop);
                break;
            case "setAnimation":
                var entry = tracks.SetAnimation(r.Whole("track"), r.Text("animation"), loop, r.Number("mix"));
                entry.Speed = r.Field("speed")?.Number() ?? entry.Speed;
                entry.Alpha = r.Field("alpha")?.Number() ?? entry.Alpha;
                break;
            case "addAnimation":
                tracks.AddAnimation(r.Whole("track"), r.Text("animation"), loop, r.Number("delay"), r.Number("mix"));
                break;
            case "clearTrack":
                tracks.ClearTrack(r.Whole("track"));
                break;
            case "clearTracks":
                tracks.ClearTracks();
                break;
            case "setSkin":
                skeleton.SetSkin(r.Text("name"));
                break;
            case "place":
                (skeleton.X, skeleton.Y) = (r.Number("x"), r.Number("y"));
                (skeleton.ScaleX, skeleton.ScaleY) = (r.Number("scaleX"), r.Number("scaleY"));
                break;
            case "setText":
                skeleton.SetText(r.Text("slot"), r.Text("text"));
                break;
            case "emitParticles":
                skeleton.EmitParticles(r.Text("slot"), r.Number("count"));
                break;
            case "resetParticles":
                skeleton.ResetParticles();
                break;
            case "resetPhysics":
                skeleton.ResetPhysics();
                break;
            case "useStateMachine":
                Listen(instance.UseStateMachine(r.Text("name")));
                break;
            case "setInput":
                Machine.SetInput(r.Text("name"), r.Field("value")?.Scalar());
                break;
            case "fire":
                Machine.Fire(r.Text("name"));
                break;
            case "pointer":
                instance.Pointer(r.Text("type"), r.Number("x"), r.Number("y"));
                break;
            case "setBusMuted":
                instance.SetBusMuted(r.Text("bus"), r.Flag("muted")); // Null toggles.
                break;
            default:
                throw new UnsupportedException($"the call {name}");
        }
    }

    private void Listen(StateMachineInstance machine)
    {
        if (detail)
        {
            machine.StateChanged += c => reports.Add(new() { ["type"] = "stateChange", ["layer"] = c.Layer, ["from"] = c.From, ["to"] = c.To });
            machine.InputChanged += (name, value) => reports.Add(new() { ["type"] = "inputChange", ["name"] = name, ["value"] = value });
            machine.Log += args => reports.Add(new() { ["type"] = "log", ["args"] = args.Select(arg => arg.ToObject()).ToArray() });
            machine.Error += _ => reports.Add(new() { ["type"] = "error" });
        }
    }

    private void Forget()
    {
        events.Clear();
        audio.Clear();
        reports.Clear();
    }

    private Fields Item(DrawItem item, List<ClipRegion> masks) => new Fields
    {
        ["slot"] = item.Slot.Name,
        ["attachment"] = item.Attachment.Name,
        ["type"] = item.Type,
        ["blend"] = item.Blend,
        ["texture"] = item.Texture?.Id,
        ["vertices"] = Widen(item.Vertices),
        ["uvs"] = Widen(item.Uvs),
        ["indices"] = item.Indices,
        ["color"] = item.Color,
    }
        .With("dark", item.Dark?[..3])
        .With("colors", Widen(item.Colors))
        .With("clip", item.Clip is null ? null : masks.IndexOf(item.Clip))
        .With("text", item.Text?.Content)
        .With("stroke", detail && item.Stroke is Stroke s ? new { color = s.Color, width = s.Width } : null)
        .With("style", detail && item.Text is TextDraw text ? Style(text) : null);

    private Fields Bounds(JsonElement asked)
    {
        var b = skeleton.BoundingBoxes();
        object?[] Ask(string kind, Func<double[], object?> answer) =>
            [.. asked.GetProperty(kind).EnumerateArray().Select(query => answer(query.Numbers()))];
        return new()
        {
            ["boxes"] = b.Boxes.ConvertAll(box => new { slot = box.Slot.Name, attachment = box.Attachment, vertices = Widen(box.Vertices) }),
            ["aabb"] = b.Boxes.Count == 0 ? null : new[] { b.MinX, b.MinY, b.MaxX, b.MaxY },
            ["points"] = Ask("points", q => b.ContainsPointAll(q[0], q[1]).ConvertAll(b.Boxes.IndexOf)),
            ["segments"] = Ask("segments", q => b.IntersectsSegmentAll(q[0], q[1], q[2], q[3]).ConvertAll(b.Boxes.IndexOf)),
            ["aabbs"] = Ask("aabbs", q => b.AabbIntersects(q[0], q[1], q[2], q[3])),
            ["others"] = Ask("others", q => Overlap(b, q[0], q[1])),
        };
    }

    private int[]? Overlap(SkeletonBounds mine, double x, double y)
    {
        using var other = new OpenBoneInstance(instance.Doc);
        (other.Skeleton.X, other.Skeleton.Y) = (x, y);
        other.Advance(0);
        var theirs = other.Skeleton.BoundingBoxes();
        return mine.IntersectsBounds(theirs) is { } pair ? [mine.Boxes.IndexOf(pair.Mine), theirs.Boxes.IndexOf(pair.Theirs)] : null;
    }
}
