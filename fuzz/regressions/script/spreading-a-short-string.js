var a, b, c;
try { a = (Math.abs) } catch {}
try { b = (new Float64Array(3)) } catch {}
try { c = ('poke') } catch {}
function onUpdate() { for (;;) try { (Object.prototype.__lookupSetter__)(...c) } catch {} }