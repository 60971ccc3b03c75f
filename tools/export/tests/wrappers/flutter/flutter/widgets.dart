// Stand-ins for what openbone_controller.dart uses of Flutter.

typedef ValueChanged<T> = void Function(T value);

class Size {
  const Size(this.width, this.height);
  final double width;
  final double height;
}

class Color {
  const Color(int value);
}

class Key {}

class BuildContext {}

class Widget {
  const Widget({Key? key});
}

abstract class StatelessWidget extends Widget {
  const StatelessWidget({super.key});
  Widget build(BuildContext context);
}
