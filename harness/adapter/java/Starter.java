/** The start of a runtime: it poses bones that inherit normally. */
final class RuntimePort implements Port {
  @Override
  public Fields hello() {
    return new Fields()
        .with("name", "new Java port")
        .with("calls", List.of("advance", "setSkin", "bench"))
        .with("features", List.of())
        .with("vectors", List.of("sin", "cos"));
  }

  @Override
  public Object vector(String name, List<?> in) {
    return switch (name) {
      case "sin" -> StrictMath.sin(Fields.toNumber(in.get(0)));
      case "cos" -> StrictMath.cos(Fields.toNumber(in.get(0)));
      default -> throw new Unsupported("the vector " + name);
    };
  }

  @Override
  public Session load(byte[] file, Fields request) {
    Object json;
    try {
      json = Json.read(new String(file, StandardCharsets.UTF_8));
    } catch (IllegalArgumentException notJson) {
      throw new Refused(notJson.getMessage());
    }
    if (json instanceof Fields document
        && "openbone".equals(document.get("format"))
        && document.number("version", 1) <= 1
        && document.get("skeleton") instanceof Fields skeleton) {
      return new RuntimeSession(skeleton.each("bones", Fields::of));
    }
    throw new Refused("not an OpenBone document of version 1");
  }
}

/** An instance of a document. */
final class RuntimeSession implements Session {
  private static final double[] IDENTITY = {1, 0, 0, 1, 0, 0};
  private static final double DEG = Math.PI / 180;

  private final List<Fields> bones;
  private final List<double[]> matrices = new ArrayList<>();

  RuntimeSession(List<Fields> bones) {
    this.bones = bones;
    advance(0);
  }

  @Override
  public void advance(double dt) {
    Map<String, double[]> byId = new LinkedHashMap<>();
    matrices.clear();
    for (Fields bone : bones) {
      double[] matrix = world(bone, byId.getOrDefault(bone.text("parent"), IDENTITY));
      byId.put(bone.text("id"), matrix);
      matrices.add(matrix);
    }
  }

  @Override
  public void frame(double dt) {
    advance(dt);
  }

  @Override
  public void call(String name, Fields request) {
    // Nothing depends on the skin yet.
    if (!name.equals("setSkin")) {
      throw new Unsupported("the call " + name);
    }
  }

  @Override
  public Fields sample() {
    return new Fields()
        .with("bones", matrices)
        .with("slots", List.of())
        .with("draw", List.of())
        .with("events", List.of())
        .with("audio", List.of());
  }

  /** See {@code obone explain bone.world}. Both matrices are {@code [a, b, c, d, x, y]}. */
  private static double[] world(Fields bone, double[] p) {
    double rx = (bone.number("rotation") + bone.number("shearX")) * DEG;
    double ry = (bone.number("rotation") + 90 + bone.number("shearY")) * DEG;
    double a = StrictMath.cos(rx) * bone.number("scaleX");
    double b = StrictMath.cos(ry) * bone.number("scaleY");
    double c = StrictMath.sin(rx) * bone.number("scaleX");
    double d = StrictMath.sin(ry) * bone.number("scaleY");
    double x = bone.number("x");
    double y = bone.number("y");
    return new double[] {
      p[0] * a + p[1] * c, p[0] * b + p[1] * d,
      p[2] * a + p[3] * c, p[2] * b + p[3] * d,
      p[0] * x + p[1] * y + p[4], p[2] * x + p[3] * y + p[5],
    };
  }
}
