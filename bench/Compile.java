import javax.tools.ToolProvider;

/** Compiles its own source repeatedly, which gives deep and varied stacks. */
class Compile {
  public static void main(String[] arguments) {
    for (int i = 0; i < 60; i++) ToolProvider.getSystemJavaCompiler().run(null, null, null, "Compile.java");
  }
}
