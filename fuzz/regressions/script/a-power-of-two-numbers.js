var a, b, c;
try { a = ({ get length() { return 4000 } }) } catch {}
try { b = ('\u0301\u0316'.repeat(100)) } catch {}
try { c = (-4000) } catch {}
function onUpdate() { for (;;) try { c ** c } catch {} }