//! What differs between the languages that are read as code.

use crate::pattern::{Pattern, among};

pub(crate) struct Language {
    extensions: &'static str,
    pub(crate) grammar: fn() -> tree_sitter::Language,
    /// The paths in which its usual runner looks for tests.
    pub(crate) discovered: Pattern,
    /// Matches a test's marks and its header, as `@Test void adds(`.
    pub(crate) test: Pattern,
    /// Tests may stand beside the product's code, and a file counts only once a `mod` names it.
    pub(crate) has_modules: bool,
    /// Tests are calls, as `it("adds", …)`, and values other than `true` are truthy.
    pub(crate) is_script: bool,
    /// Its assertions take the expected value before the actual one.
    pub(crate) expected_first: bool,
}

const fn script(extensions: &'static str, grammar: fn() -> tree_sitter::Language) -> Language {
    Language {
        extensions,
        grammar,
        discovered: Pattern::new(r"[._-](test|spec|cy)\.\w+$|(^|/)__tests__/"),
        test: Pattern::new(r"^@[tT]est\b"),
        has_modules: false,
        is_script: true,
        expected_first: false,
    }
}

static LANGUAGES: [Language; 6] = [
    Language {
        extensions: "rs",
        grammar: || tree_sitter_rust::LANGUAGE.into(),
        discovered: Pattern::new(r"(^|/)(src|tests)/|^[^/]*$"),
        test: Pattern::new(r"#\[(\w+::)*(\w+_)?(test|rstest|test_case|quickcheck|proptest)\b"),
        has_modules: true,
        is_script: false,
        expected_first: false,
    },
    Language {
        extensions: "py",
        grammar: || tree_sitter_python::LANGUAGE.into(),
        discovered: Pattern::new(r"(^|/)(test[^/]*|[^/]*_test)\.py$"),
        test: Pattern::new(r"\bdef test"),
        has_modules: false,
        is_script: false,
        expected_first: false,
    },
    Language {
        extensions: "go",
        grammar: || tree_sitter_go::LANGUAGE.into(),
        discovered: Pattern::new(r"(^|/)[^_./][^/]*_test\.go$"),
        test: Pattern::new(r"^func (\([^)]*\) )?(Test|Fuzz|Example)([^a-z]|$)"),
        has_modules: false,
        is_script: false,
        expected_first: true,
    },
    Language {
        extensions: "java",
        grammar: || tree_sitter_java::LANGUAGE.into(),
        discovered: Pattern::new(r"(^|/)(Test\w*|\w*(Tests?|TestCase))\.java$"),
        test: Pattern::new(r"@([\w.]+\.)?(\w*Test|TestFactory|Property)\b|^public void test"),
        has_modules: false,
        is_script: false,
        expected_first: true,
    },
    script("ts mts cts", || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
    script("js jsx mjs cjs tsx", || tree_sitter_typescript::LANGUAGE_TSX.into()),
];

impl Language {
    pub(crate) fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        LANGUAGES.iter().find(|language| among(language.extensions, extension))
    }
}

/// What a node of any of the grammars does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Assert,
    Assignment,
    Block,
    Call,
    Closure,
    Container,
    Declaration,
    Function,
    Handler,
    If,
    Import,
    Jump,
    Loop,
    Mark,
    Member,
    Return,
    Statement,
    Switch,
    Text,
    Throw,
    Try,
    With,
    Other,
}

impl Role {
    pub(crate) fn of(kind: &str) -> Self {
        match kind {
            "assert_statement" => Self::Assert,
            "assignment"
            | "assignment_expression"
            | "assignment_statement"
            | "augmented_assignment"
            | "augmented_assignment_expression"
            | "compound_assignment_expr" => Self::Assignment,
            "block" | "statement_block" | "statement_list" | "class_body" | "declaration_list"
            | "module" | "program" | "source_file" => Self::Block,
            "call" | "call_expression" | "method_invocation" | "macro_invocation" => Self::Call,
            "lambda"
            | "arrow_function"
            | "function_expression"
            | "func_literal"
            | "lambda_expression"
            | "closure_expression" => Self::Closure,
            "class_definition" | "class_declaration" | "mod_item" | "impl_item" => Self::Container,
            "variable_declarator"
            | "short_var_declaration"
            | "var_spec"
            | "const_spec"
            | "type_spec"
            | "let_declaration"
            | "const_item"
            | "static_item" => Self::Declaration,
            "function_definition"
            | "function_declaration"
            | "method_declaration"
            | "method_definition"
            | "function_item" => Self::Function,
            "except_clause" | "catch_clause" => Self::Handler,
            "if_statement" | "if_expression" | "elif_clause" | "ternary_expression" => Self::If,
            "import_statement"
            | "import_from_statement"
            | "import_declaration"
            | "use_declaration" => Self::Import,
            "continue_statement"
            | "break_statement"
            | "continue_expression"
            | "break_expression" => Self::Jump,
            "for_statement"
            | "for_in_statement"
            | "enhanced_for_statement"
            | "for_expression"
            | "while_statement"
            | "while_expression"
            | "loop_expression" => Self::Loop,
            "decorator"
            | "attribute_item"
            | "inner_attribute_item"
            | "annotation"
            | "marker_annotation" => Self::Mark,
            "attribute"
            | "member_expression"
            | "selector_expression"
            | "field_expression"
            | "field_access"
            | "scoped_identifier"
            | "subscript"
            | "subscript_expression"
            | "index_expression"
            | "array_access" => Self::Member,
            "return_statement" | "return_expression" => Self::Return,
            "expression_statement" | "defer_statement" | "go_statement" => Self::Statement,
            "match_expression"
            | "match_statement"
            | "switch_statement"
            | "switch_expression"
            | "expression_switch_statement"
            | "type_switch_statement"
            | "select_statement" => Self::Switch,
            "string"
            | "string_literal"
            | "raw_string_literal"
            | "interpreted_string_literal"
            | "template_string"
            | "char_literal"
            | "character_literal"
            | "rune_literal"
            | "regex" => Self::Text,
            "raise_statement" | "throw_statement" => Self::Throw,
            "try_statement" | "try_with_resources_statement" => Self::Try,
            "with_statement" => Self::With,
            _ => Self::Other,
        }
    }
}
