/// <summary>The start of a runtime: it poses bones that inherit normally.</summary>
internal sealed class RuntimePort : IPort
{
    private static readonly string[] Calls = ["advance", "setSkin", "bench"];
    private static readonly string[] Features = [];
    private static readonly string[] Vectors = ["sin", "cos"];

    public Fields Hello() => new() { ["name"] = "new C# port", ["calls"] = Calls, ["features"] = Features, ["vectors"] = Vectors };

    public object Vector(string name, JsonElement args) => name switch
    {
        "sin" => Math.Sin(args[0].Number()),
        "cos" => Math.Cos(args[0].Number()),
        _ => throw new UnsupportedException($"the vector {name}"),
    };

    public ISession Load(byte[] file, JsonElement request)
    {
        JsonElement document;
        try
        {
            document = JsonSerializer.Deserialize<JsonElement>(file);
        }
        catch (JsonException notJson)
        {
            throw new RefusedException(notJson.Message);
        }
        if (document.ValueKind == JsonValueKind.Object
            && document.Text("format") == "openbone"
            && !(document.Field("version")?.Number() > 1)
            && document.Field("skeleton") is JsonElement skeleton)
        {
            return new RuntimeSession([.. skeleton.GetProperty("bones").EnumerateArray()]);
        }
        throw new RefusedException("not an OpenBone document of version 1");
    }
}

/// <summary>An instance of a document.</summary>
internal sealed class RuntimeSession : ISession
{
    private const double Deg = Math.PI / 180;
    private static readonly double[] Identity = [1, 0, 0, 1, 0, 0];

    private readonly JsonElement[] bones;
    private readonly List<double[]> matrices = [];

    public RuntimeSession(JsonElement[] bones)
    {
        this.bones = bones;
        Advance(0);
    }

    public void Advance(double dt)
    {
        var byId = new Dictionary<string, double[]>();
        matrices.Clear();
        foreach (var bone in bones)
        {
            var parent = bone.Text("parent") is string id ? byId.GetValueOrDefault(id) : null;
            matrices.Add(World(bone, parent ?? Identity));
            byId[bone.Text("id") ?? ""] = matrices[^1];
        }
    }

    public void Frame(double dt) => Advance(dt);

    public void Call(string name, JsonElement request)
    {
        // Nothing depends on the skin yet.
        if (name != "setSkin")
        {
            throw new UnsupportedException($"the call {name}");
        }
    }

    public Fields Sample()
    {
        object[] none = [];
        return new() { ["bones"] = matrices, ["slots"] = none, ["draw"] = none, ["events"] = none, ["audio"] = none };
    }

    /// <summary>See <c>obone explain bone.world</c>. Both matrices are <c>[a, b, c, d, x, y]</c>.</summary>
    private static double[] World(JsonElement bone, double[] p)
    {
        double rx = (bone.Number("rotation") + bone.Number("shearX")) * Deg;
        double ry = (bone.Number("rotation") + 90 + bone.Number("shearY")) * Deg;
        var (a, c) = (Math.Cos(rx) * bone.Number("scaleX"), Math.Sin(rx) * bone.Number("scaleX"));
        var (b, d) = (Math.Cos(ry) * bone.Number("scaleY"), Math.Sin(ry) * bone.Number("scaleY"));
        var (x, y) = (bone.Number("x"), bone.Number("y"));
        return
        [
            p[0] * a + p[1] * c, p[0] * b + p[1] * d,
            p[2] * a + p[3] * c, p[2] * b + p[3] * d,
            p[0] * x + p[1] * y + p[4], p[2] * x + p[3] * y + p[5],
        ];
    }
}
