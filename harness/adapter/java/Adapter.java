// Makes a Java runtime for OpenBone a port that `obone` can check. It needs Java 17 or later.
//
//   javac -cp RUNTIME -d classes Adapter.java
//   obone check --port "java -cp classes:RUNTIME Adapter"
//
// RUNTIME is the runtime's jar or folder of classes. On Windows, write `;` for `:`.
// Only the classes from `RuntimePort` on know the runtime. The rest speaks the port protocol.

import com.openbone.runtime.Affine;
import com.openbone.runtime.AudioCommand;
import com.openbone.runtime.DrawItem;
import com.openbone.runtime.Earcut;
import com.openbone.runtime.FiredEvent;
import com.openbone.runtime.JsNum;
import com.openbone.runtime.OpenBoneInstance;
import com.openbone.runtime.ParticleEmitter;
import com.openbone.runtime.ScriptHost;
import com.openbone.runtime.Skeleton;
import com.openbone.runtime.SkeletonBounds;
import com.openbone.runtime.StateMachineInstance;
import com.openbone.runtime.data.AnimationData;
import com.openbone.runtime.data.Curve;
import com.openbone.runtime.data.DocumentLoader;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Answers each line of the standard input with a line on the standard output. */
public final class Adapter {
  private final Port port = new RuntimePort();
  private Session session;

  private Adapter() {}

  /** Runs until the input ends. */
  public static void main(String[] args) throws IOException {
    PrintStream replies = System.out;
    System.setOut(System.err); // Whatever the runtime prints must not pass for a reply.
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var adapter = new Adapter();
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      if (!line.isBlank()) {
        replies.writeBytes((adapter.reply(line) + "\n").getBytes(StandardCharsets.UTF_8));
        replies.flush();
      }
    }
  }

  private String reply(String line) {
    try {
      return Json.write(answer(Fields.of(Json.read(line))));
    } catch (Refused refusal) {
      return Json.write(new Fields().with("refused", refusal.getMessage()));
    } catch (Unsupported lack) {
      return Json.write(new Fields().with("unsupported", lack.getMessage()));
    } catch (RuntimeException | Error crash) {
      // A stack overflow or a full heap fails this case alone: the next one starts with a `load`.
      session = null;
      var frames = Arrays.stream(crash.getStackTrace()).limit(3).map(frame -> ", at " + frame);
      return Json.write(new Fields().with("error", crash + String.join("", frames.toList())));
    }
  }

  private Fields answer(Fields request) {
    var reply = new Fields();
    switch (request.text("call")) {
      case "hello" -> reply = port.hello().with("protocol", 1);
      case "vector" ->
          reply.with("out", port.vector(request.text("name"), (List<?>) request.get("in")));
      case "load" -> {
        session = null;
        session = port.load(Base64.getDecoder().decode(request.text("base64")), request);
      }
      case "advance" -> {
        double dt = request.number("dt");
        for (int steps = request.whole("steps"); steps > 0; steps--) {
          loaded().advance(dt);
        }
      }
      case "sample" -> reply.with("sample", loaded().sample());
      case "bench" -> {
        double dt = request.number("dt");
        int frames = request.whole("frames");
        long start = System.nanoTime();
        for (int frame = 0; frame < frames; frame++) {
          loaded().frame(dt);
        }
        reply.with("nanoseconds", System.nanoTime() - start);
      }
      default -> loaded().call(request.text("call"), request);
    }
    return reply;
  }

  private Session loaded() {
    if (session == null) {
      throw new IllegalStateException("no document is loaded");
    }
    return session;
  }
}

/** A runtime. Any exception but {@link Refused} and {@link Unsupported} counts as its crash. */
interface Port {
  /** Gives the port's {@code name}, and says which calls, features and vectors it has. */
  Fields hello();

  /** Computes one of the primitives that the handshake lists as {@code vectors}. */
  Object vector(String name, List<?> in);

  /** Makes an instance of a file, given the other fields of {@code load}. */
  Session load(byte[] file, Fields request);
}

/** One instance of a document. */
interface Session {
  void advance(double dt);

  /** Makes any call of the protocol that has no method of its own here. */
  void call(String name, Fields request);

  /** Gives the pose and the draw list, with all that was heard since the last sample. */
  Fields sample();

  /** Does what {@code bench} times: advances, builds the draw list, and keeps nothing. */
  void frame(double dt);
}

/** The document is invalid, or a call names something that the document lacks. */
final class Refused extends RuntimeException {
  private static final long serialVersionUID = 1;

  Refused(String why) {
    super(String.valueOf(why));
  }
}

/** The request is for something that the handshake does not claim. */
final class Unsupported extends RuntimeException {
  private static final long serialVersionUID = 1;

  Unsupported(String what) {
    super(what);
  }
}

/** A JSON object. */
final class Fields {
  final Map<String, Object> values = new LinkedHashMap<>();

  static Fields of(Object value) {
    return (Fields) value;
  }

  /** Reads a number, or one of the strings that stand for those which JSON lacks. */
  static double toNumber(Object value) {
    return value instanceof String word ? Double.parseDouble(word) : (Double) value;
  }

  static double[] toNumbers(Object list) {
    return ((List<?>) list).stream().mapToDouble(Fields::toNumber).toArray();
  }

  Fields with(String key, Object value) {
    values.put(key, value);
    return this;
  }

  /** Leaves out a field that does not apply, which is not the same as null. */
  Fields withAny(String key, Object value) {
    return value == null ? this : with(key, value);
  }

  Object get(String key) {
    return values.get(key);
  }

  String text(String key) {
    return (String) get(key);
  }

  boolean flag(String key) {
    return Boolean.TRUE.equals(get(key));
  }

  double number(String key) {
    return toNumber(get(key));
  }

  double number(String key, double absent) {
    return get(key) == null ? absent : number(key);
  }

  int whole(String key) {
    return (int) number(key);
  }

  /** Converts each item of a list. */
  <T> List<T> each(String key, Function<Object, T> convert) {
    return ((List<?>) get(key)).stream().map(convert).toList();
  }
}

/** JSON text, for which Java has no library. It is the same in every locale. */
final class Json {
  private static final Pattern WORD =
      Pattern.compile("true|false|null|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?");
  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";

  private final String text;
  private int at;

  private Json(String text) {
    this.text = text;
  }

  /**
   * Gives a {@link Fields}, a list, a string, a double, a boolean or null.
   *
   * @throws IllegalArgumentException if the text is not JSON
   */
  static Object read(String text) {
    var json = new Json(text);
    Object value = json.value();
    json.skipSpace();
    json.require(json.at == text.length());
    return value;
  }

  /** Takes what {@link #read} gives, and maps, integers, {@code int[]} and {@code double[]}. */
  static String write(Object value) {
    var out = new StringBuilder();
    append(out, value);
    return out.toString();
  }

  private static void append(StringBuilder out, Object value) {
    if (value instanceof Fields fields) {
      append(out, fields.values);
    } else if (value instanceof Map<?, ?> map) {
      out.append('{');
      String comma = "";
      for (Map.Entry<?, ?> field : map.entrySet()) {
        append(out.append(comma), String.valueOf(field.getKey()));
        append(out.append(':'), field.getValue());
        comma = ",";
      }
      out.append('}');
    } else if (value instanceof List<?> list) {
      out.append('[');
      String comma = "";
      for (Object item : list) {
        append(out.append(comma), item);
        comma = ",";
      }
      out.append(']');
    } else if (value instanceof double[] numbers) {
      append(out, Arrays.stream(numbers).boxed().toList());
    } else if (value instanceof int[] numbers) {
      append(out, Arrays.stream(numbers).boxed().toList());
    } else if (value instanceof Double number) {
      // Java gives every digit that it takes, and spells the other numbers as the protocol does.
      out.append(Double.isFinite(number) ? number.toString() : "\"" + number + "\"");
    } else if (value instanceof String string) {
      out.append('"');
      for (char unit : string.toCharArray()) {
        if (unit < ' ' || unit > '~' || unit == '"' || unit == '\\') {
          out.append("\\u").append(HexFormat.of().toHexDigits(unit));
        } else {
          out.append(unit);
        }
      }
      out.append('"');
    } else if (value == null || value instanceof Boolean || value instanceof Number) {
      out.append(value);
    } else {
      throw new IllegalStateException("JSON has no form for a " + value.getClass().getName());
    }
  }

  private Object value() {
    if (skip('{')) {
      var fields = new Fields();
      items('}', () -> {
        require(skip('"'));
        String key = restOfString();
        require(skip(':'));
        fields.with(key, value());
      });
      return fields;
    }
    if (skip('[')) {
      var list = new ArrayList<Object>();
      items(']', () -> list.add(value()));
      return list;
    }
    if (skip('"')) {
      return restOfString();
    }
    Matcher word = WORD.matcher(text).region(at, text.length());
    require(word.lookingAt());
    at = word.end();
    return switch (word.group()) {
      case "null" -> null;
      case "true", "false" -> Boolean.valueOf(word.group());
      default -> Double.valueOf(word.group());
    };
  }

  private void items(char end, Runnable item) {
    if (!skip(end)) {
      do {
        item.run();
      } while (skip(','));
      require(skip(end));
    }
  }

  private String restOfString() {
    var out = new StringBuilder();
    for (char unit = next(); unit != '"'; unit = next()) {
      require(unit >= ' ');
      out.append(unit == '\\' ? unescape(next()) : unit);
    }
    return out.toString();
  }

  private char unescape(char letter) {
    if (letter == 'u') {
      return (char) HexFormat.fromHexDigits("" + next() + next() + next() + next());
    }
    require(ESCAPES.indexOf(letter) >= 0);
    return ESCAPED.charAt(ESCAPES.indexOf(letter));
  }

  private char next() {
    require(at < text.length());
    return text.charAt(at++);
  }

  /** Moves past white space, and then past this character if it comes next. */
  private boolean skip(char expected) {
    skipSpace();
    boolean found = at < text.length() && text.charAt(at) == expected;
    at += found ? 1 : 0;
    return found;
  }

  private void skipSpace() {
    while (at < text.length() && " \t\r\n".indexOf(text.charAt(at)) >= 0) {
      at++;
    }
  }

  private void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new IllegalArgumentException("not JSON at character " + at);
    }
  }
}

// ---- The runtime: all below this line is particular to it. ----

/** The runtime in {@code runtimes/java/openbone-runtime} of UXCentury/open-bone. */
final class RuntimePort implements Port {
  /** To check scripts too, make this the {@code QuickJsScriptHost} of openbone-scripting. */
  private final ScriptHost scriptHost = null;

  @Override
  public Fields hello() {
    return new Fields()
        .with("name", "OpenBone for Java")
        .with("without", scriptHost == null ? List.of("scripts") : List.of())
        .with("vectors", List.of("sin", "cos", "tan", "acos", "exp", "round", "atan2", "hypot",
            "number-to-string", "to-fixed", "rng", "hash", "curve", "triangulate"));
  }

  @Override
  public Object vector(String name, List<?> in) {
    Function<Integer, Double> arg = index -> Fields.toNumber(in.get(index));
    return switch (name) {
      case "sin" -> Math.sin(arg.apply(0));
      case "cos" -> Math.cos(arg.apply(0));
      case "tan" -> Math.tan(arg.apply(0));
      case "acos" -> Math.acos(arg.apply(0));
      case "exp" -> Math.exp(arg.apply(0));
      case "round" -> JsNum.round(arg.apply(0));
      case "atan2" -> Math.atan2(arg.apply(0), arg.apply(1));
      case "hypot" -> Math.hypot(arg.apply(0), arg.apply(1));
      case "number-to-string" -> JsNum.toString(arg.apply(0));
      case "to-fixed" -> JsNum.toFixed(arg.apply(0), arg.apply(1).intValue());
      case "rng" -> {
        var rng = new ParticleEmitter.Rng((int) arg.apply(0).longValue());
        yield Arrays.stream(new double[8]).map(unused -> rng.next()).toArray();
      }
      case "hash" -> Integer.toUnsignedLong(ParticleEmitter.hashString((String) in.get(0)));
      case "curve" -> {
        double[] c = Fields.toNumbers(in.get(0));
        yield Curve.bezier(c[0], c[1], c[2], c[3]).apply(arg.apply(1));
      }
      case "triangulate" -> Earcut.triangulate(Fields.toNumbers(in.get(0)));
      default -> throw new Unsupported("the vector " + name);
    };
  }

  @Override
  public Session load(byte[] file, Fields request) {
    ScriptHost host = Boolean.FALSE.equals(request.get("scripts")) ? null : scriptHost;
    try {
      return new RuntimeSession(new OpenBoneInstance(DocumentLoader.load(file), host), request);
    } catch (IllegalArgumentException refusal) {
      throw new Refused(refusal.getMessage());
    }
  }
}

/** An instance, and what it has reported since the last sample. */
final class RuntimeSession implements Session {
  private final OpenBoneInstance instance;
  private final Skeleton skeleton;
  private final boolean detail;
  private final Fields queries;
  private final List<Object> events = new ArrayList<>();
  private final List<Object> audio = new ArrayList<>();
  private final List<Object> reports = new ArrayList<>();
  /** Holds the draw list of a timed frame, so that the compiler cannot skip building it. */
  private List<DrawItem> drawn;

  RuntimeSession(OpenBoneInstance instance, Fields load) {
    this.instance = instance;
    skeleton = instance.skeleton;
    detail = load.flag("detail");
    queries = Fields.of(load.get("queries"));
    instance.addListener(new OpenBoneInstance.Listener() {
      @Override
      public void event(FiredEvent event) {
        events.add(new Fields()
            .with("name", event.name)
            .with("time", event.time)
            .with("int", event.intValue)
            .with("float", event.floatValue)
            .with("string", event.stringValue));
      }

      @Override
      public void audio(AudioCommand command) {
        audio.add(command.toMap());
      }
    });
  }

  @Override
  public void advance(double dt) {
    instance.advance(dt);
  }

  @Override
  public void frame(double dt) {
    instance.advance(dt);
    drawn = instance.drawList();
    events.clear();
    audio.clear();
    reports.clear();
  }

  @Override
  public void call(String name, Fields request) {
    try {
      dispatch(name, request);
    } catch (IllegalArgumentException refusal) {
      throw new Refused(refusal.getMessage());
    }
  }

  private void dispatch(String name, Fields r) {
    var tracks = instance.animationState;
    switch (name) {
      case "play" -> instance.play(r.text("animation"), r.flag("loop"));
      case "setAnimation" -> {
        var entry =
            tracks.setAnimation(r.whole("track"), animation(r), r.flag("loop"), r.number("mix"));
        entry.speed = r.number("speed", entry.speed);
        entry.alpha = r.number("alpha", entry.alpha);
      }
      case "addAnimation" -> tracks.addAnimation(
          r.whole("track"), animation(r), r.flag("loop"), r.number("delay"), r.number("mix"));
      case "clearTrack" -> tracks.clearTrack(r.whole("track"));
      case "clearTracks" -> tracks.clearTracks();
      case "setSkin" -> skeleton.setSkin(r.text("name"));
      case "place" -> {
        skeleton.x = r.number("x");
        skeleton.y = r.number("y");
        skeleton.scaleX = r.number("scaleX");
        skeleton.scaleY = r.number("scaleY");
      }
      case "setText" -> skeleton.setText(r.text("slot"), r.text("text"));
      case "emitParticles" -> skeleton.emitParticles(r.text("slot"), r.number("count"));
      case "resetParticles" -> skeleton.resetParticles();
      case "resetPhysics" -> skeleton.resetPhysics();
      case "useStateMachine" -> listen(instance.useStateMachine(r.text("name")));
      case "setInput" -> machine().setInput(r.text("name"), r.get("value"));
      case "fire" -> machine().fire(r.text("name"));
      case "pointer" -> instance.pointer(r.text("type"), r.number("x"), r.number("y"));
      case "setBusMuted" -> instance.setBusMuted(
          r.text("bus"), "toggle".equals(r.get("muted")) ? null : (Boolean) r.get("muted"));
      default -> throw new Unsupported("the call " + name);
    }
  }

  /** The methods that take a mix want the animation itself, and not its name. */
  private AnimationData animation(Fields request) {
    AnimationData found = instance.doc.findAnimation(request.text("animation"));
    if (found == null) {
      throw new Refused("no animation is called " + request.text("animation"));
    }
    return found;
  }

  private StateMachineInstance machine() {
    if (instance.stateMachine == null) {
      throw new Refused("no state machine is running");
    }
    return instance.stateMachine;
  }

  private void listen(StateMachineInstance machine) {
    if (!detail) {
      return;
    }
    machine.addListener(new StateMachineInstance.EventListener() {
      @Override
      public void stateChange(String layer, String from, String to) {
        report("stateChange").with("layer", layer).with("from", from).with("to", to);
      }

      @Override
      public void inputChange(String name, Object value) {
        report("inputChange").with("name", name).with("value", value);
      }

      @Override
      public void log(List<Object> args) {
        report("log").with("args", args);
      }

      @Override
      public void error(Throwable error) {
        report("error");
      }
    });
  }

  private Fields report(String type) {
    var report = new Fields().with("type", type);
    reports.add(report);
    return report;
  }

  @Override
  public Fields sample() {
    drawn = instance.drawList();
    var masks = drawn.stream().map(item -> item.clip).filter(c -> c != null).distinct().toList();
    var slots = skeleton.slots.stream()
        .map(slot -> Arrays.<Object>asList(slot.attachmentName, slot.color, rgb(slot.dark)));
    var sample = new Fields()
        .with("bones", skeleton.bones.stream().map(bone -> matrix(bone.world)).toList())
        .with("slots", slots.toList())
        .with("draw", drawn.stream().map(item -> drawItem(item, masks)).toList())
        .with("events", drain(events))
        .with("audio", drain(audio))
        .withAny("states", instance.stateMachine == null ? null : machine().activeStates())
        .withAny("bounds", queries == null ? null : bounds());
    if (detail) {
      var outlines = masks.stream()
          .map(mask -> new Fields().with("vertices", mask.polygon).with("indices", mask.indices));
      sample.with("masks", outlines.toList()).with("reports", drain(reports));
    }
    return sample;
  }

  private Fields drawItem(DrawItem item, List<DrawItem.ClipRegion> masks) {
    var fields = new Fields()
        .with("slot", item.slot.data.name)
        .with("attachment", item.attachment.name)
        .with("type", item.attachment.type)
        .with("blend", item.blend)
        .with("texture", item.texture == null ? null : item.texture.id)
        .with("vertices", item.vertices)
        .with("uvs", item.uvs)
        .with("indices", item.indices)
        .with("color", item.color)
        .withAny("dark", rgb(item.dark))
        .withAny("colors", item.colors)
        .withAny("clip", item.clip == null ? null : masks.indexOf(item.clip))
        .withAny("text", item.text == null ? null : item.text.content);
    if (detail && item.stroke != null) {
      fields.with("stroke",
          new Fields().with("color", item.stroke.color).with("width", item.stroke.width));
    }
    return fields.withAny("style", detail && item.text != null ? style(item.text) : null);
  }

  private static Fields style(DrawItem.Text text) {
    return new Fields()
        .with("font", text.font)
        .with("size", text.size)
        .with("weight", text.weight)
        .with("align", text.align)
        .with("width", text.width)
        .with("height", text.height)
        .with("fill", text.fill)
        .with("outline", text.outline)
        .with("outlineWidth", text.outlineWidth)
        .with("matrix", matrix(text.matrix));
  }

  private Fields bounds() {
    SkeletonBounds b = skeleton.boundingBoxes();
    Function<List<SkeletonBounds.Box>, Object> indices =
        found -> found.stream().map(b.boxes()::indexOf).toList();
    var boxes = b.boxes().stream().map(box -> new Fields()
        .with("slot", box.slot.data.name)
        .with("attachment", box.attachment)
        .with("vertices", box.vertices));
    return new Fields()
        .with("boxes", boxes.toList())
        .with("aabb", b.boxes().isEmpty() ? null : List.of(b.minX, b.minY, b.maxX, b.maxY))
        .with("points", ask("points", q -> indices.apply(b.containsPointAll(q[0], q[1]))))
        .with("segments",
            ask("segments", q -> indices.apply(b.intersectsSegmentAll(q[0], q[1], q[2], q[3]))))
        .with("aabbs", ask("aabbs", q -> b.aabbIntersects(q[0], q[1], q[2], q[3])))
        .with("others", ask("others", q -> overlap(b, q[0], q[1])));
  }

  private List<Object> ask(String kind, Function<double[], Object> answer) {
    return queries.each(kind, query -> answer.apply(Fields.toNumbers(query)));
  }

  private List<Integer> overlap(SkeletonBounds mine, double x, double y) {
    var other = new OpenBoneInstance(instance.doc);
    other.skeleton.x = x;
    other.skeleton.y = y;
    other.advance(0);
    SkeletonBounds theirs = other.skeleton.boundingBoxes();
    SkeletonBounds.Pair pair = mine.intersectsBounds(theirs);
    return pair == null
        ? null
        : List.of(mine.boxes().indexOf(pair.mine), theirs.boxes().indexOf(pair.theirs));
  }

  private static double[] matrix(Affine m) {
    return new double[] {m.a, m.b, m.c, m.d, m.x, m.y};
  }

  private static double[] rgb(double[] color) {
    return color == null ? null : Arrays.copyOf(color, 3);
  }

  private static List<Object> drain(List<Object> heard) {
    List<Object> all = new ArrayList<>(heard);
    heard.clear();
    return all;
  }
}
