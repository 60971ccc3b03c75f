#!/bin/sh
# Lints the Java and C# adapters, then builds each around its starter and checks that as a port. Their calls into
# upstream's runtimes are linted but not compiled, since those are not here.
set -eu
cd "$(dirname "$0")/../.."
sources=$PWD/harness/adapter
obone=$(realpath "${CARGO_TARGET_DIR:-target}/debug/obone")
export DOTNET_ROOT="$PWD/target/dotnet/lib/dotnet" DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
dotnet=$DOTNET_ROOT/dotnet
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$obone" adapter java --starter -o java/Adapter.java
javac -Xlint:all -Werror --release 17 -d java java/Adapter.java
# Checkstyle's exit status does not count the warnings that Google's rules give.
cp "$sources/java/checkstyle-suppressions.xml" .
checkstyle -c /google_checks.xml -o style.txt java/Adapter.java "$sources/java/Adapter.java"
if grep -F '[WARN]' style.txt; then exit 1; fi

"$obone" adapter csharp --starter -o csharp/Adapter.cs
cp "$sources/csharp/lint.csproj" csharp
"$dotnet" build csharp -o csharp/bin --disable-build-servers --verbosity quiet
"$dotnet" format whitespace --folder --verify-no-changes "$sources/csharp"

"$obone" record "$sources/numbers.obone" --exact -o numbers.json

# expect PORT REQUESTS PATTERN: the replies, joined into one line, match the pattern.
expect() {
    replies=$(printf '%s\n' "$2" | sh -c "$1" | tr -d '\n')
    printf '%s\n' "$replies" | grep -qiE "$3" || { echo "$1: expected $3 in $replies" && exit 1; }
}

# Both run with decimal commas, on a console that is not UTF-8.
java="LC_ALL=C java -Duser.language=de -Duser.country=DE -cp java Adapter"
csharp="LC_ALL=de_DE.ISO-8859-1 '$dotnet' csharp/bin/lint.dll"
for port in "$java" "$csharp"; do
    "$obone" check --port "$port" --deny-unsupported \
        --filter bone.world --filter bone.parent --filter 'document.json.invalid' --filter 'document.format'
    "$obone" check --port "$port" --deny-unsupported --exact numbers.json
    "$obone" vectors --port "$port"
    expect "$port" '{"call":"vector","name":"é\ud83d\udd25","in":[]}' '"unsupported":"the vector \\u00e9\\ud83d\\udd25"'
    expect "$port" '{"call":"vector","name":"sin","in":["-Infinity"]}' '^\{"out":"NaN"\}$'
    expect "$port" '{"call":"sample"}
{"call":"load","base64":"'"$(base64 -w0 "$sources/numbers.obone")"'"}
{"call":"bench","dt":0.5,"frames":3}' '^\{"error":".*no document is loaded.*\{\}\{"nanoseconds":[0-9]+\}$'
done

# Java, unlike .NET, can go on after a stack overflow.
expect "$java" '{"call":"load","base64":"'"$(head -c 60000 /dev/zero | tr '\0' '[' | base64 -w0)"'"}
{"call":"hello"}' '^\{"error":"java.lang.StackOverflowError.*"protocol":1\}$'
