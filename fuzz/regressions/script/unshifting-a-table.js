const list = [];
function onUpdate() { for (;;) list.unshift(1, 2, 3) }
