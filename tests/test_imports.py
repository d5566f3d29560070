import grimp
import networkx


def test_no_modules_import_each_other():
    package = grimp.build_graph("wavescope", cache_dir=None)
    imports = networkx.DiGraph(
        {module: package.find_modules_directly_imported_by(module) for module in package.modules}
    )
    assert imports.number_of_edges() > len(package.modules)
    assert [sorted(each) for each in networkx.strongly_connected_components(imports) if len(each) > 1] == []
