extends SceneTree
## Plays each animation of the scene that the first argument names, side by side, and writes what shows to `res://seen`.

const CELL := Vector2i(64, 48)
const ORIGIN := Vector2(20, 40)
const PICTURES := 12
## The test runs Godot at four steps for each frame of the export.
const STEPS := 4


func _initialize() -> void:
	var scene: PackedScene = load(OS.get_cmdline_user_args()[0])
	var names: Array = JSON.parse_string(FileAccess.get_file_as_string("res://names.json"))
	var view := SubViewport.new()
	view.size = Vector2i(CELL.x, CELL.y * (names.size() + 1))
	view.transparent_bg = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(view)
	await process_frame

	# The first animation starts by itself, and once more in the last row, by the README's code.
	for row: int in names.size() + 1:
		var parent := Node2D.new()
		parent.position = ORIGIN + Vector2(0, CELL.y * row)
		var sprite: AnimatedSprite2D = scene.instantiate()
		parent.add_child(sprite)
		if row == names.size():
			sprite.autoplay = str(names[1])
			parent.set_script(load("res://readme.gd"))
		view.add_child(parent)
		if row > 0 and row < names.size():
			sprite.play(str(names[row]))

	var seen := FileAccess.open("res://seen", FileAccess.WRITE)
	for step: int in PICTURES * STEPS:
		await RenderingServer.frame_post_draw
		if step % STEPS == 1:
			seen.store_buffer(view.get_texture().get_image().get_data())
	seen.close()
	quit()
