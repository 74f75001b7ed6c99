package syntax

type language struct {
	// names are those of Markdown fences, and file extensions.
	names string
	// comment starts a comment that ends with its line, and block starts and ends another.
	comment string
	block   [2]string
	// quotes enclose strings of one line, and long those of several.
	quotes string
	long   []string
	// named is the byte that follows the name of a function or a key.
	named    byte
	keywords string
	anyCase  bool
}

var languages = []language{
	{
		names: "go golang", comment: "//", block: [2]string{"/*", "*/"}, quotes: `"'`, long: []string{"`"}, named: '(',
		keywords: "break case chan const continue default defer else fallthrough for func go goto if import interface map package " +
			"range return select struct switch type var",
	},
	{
		names: "javascript js jsx mjs cjs typescript ts tsx", comment: "//", block: [2]string{"/*", "*/"}, quotes: `"'`, long: []string{"`"}, named: '(',
		keywords: "as async await break case catch class const continue default delete do else enum export extends finally for from " +
			"function if implements import in instanceof interface let new of private public readonly return static super switch " +
			"this throw try type typeof var void while yield",
	},
	{
		names: "python py pyi starlark star bzl", comment: "#", quotes: `"'`, long: []string{`"""`, "'''"}, named: '(',
		keywords: "and as assert async await break case class continue def del elif else except finally for from global if import " +
			"in is lambda match nonlocal not or pass raise return try while with yield",
	},
	{
		names: "rust rs", comment: "//", block: [2]string{"/*", "*/"}, quotes: `"`, named: '(',
		keywords: "as async await break const continue crate dyn else enum extern fn for if impl in let loop match mod move mut pub " +
			"ref return self Self static struct super trait type unsafe use where while",
	},
	{
		names: "c h cpp c++ cc cxx hpp objc m zig proto protobuf", comment: "//", block: [2]string{"/*", "*/"}, quotes: `"'`, named: '(',
		keywords: "auto bool break case catch char class const constexpr continue default define delete do double else endif enum " +
			"extern float fn for goto if ifdef ifndef include inline int long message namespace new private protected pub public " +
			"return short sizeof static struct switch template this throw try typedef typename union unsigned using var virtual void while",
	},
	{
		names: "java kotlin kt kts scala groovy gradle csharp cs c# swift dart php", comment: "//", block: [2]string{"/*", "*/"},
		quotes: `"'`, long: []string{`"""`}, named: '(',
		keywords: "abstract async await boolean break case catch class const continue def default do double else enum extends " +
			"extension final finally for foreach fun func function guard if implements import in int interface is let long namespace " +
			"new object override package private protected protocol public record return static struct super switch this throw " +
			"throws try use using val var void when while",
	},
	{
		names: "ruby rb gemfile elixir ex exs perl pl r", comment: "#", quotes: `"'`, named: '(',
		keywords: "and begin case class def defmodule defp do else elsif end ensure fn for function if in module my not or raise " +
			"require rescue return self sub then unless until use when while yield",
	},
	{
		names: "sh bash zsh fish shell console make makefile mk powershell ps1", comment: "#", quotes: `"'`,
		keywords: "case do done elif else esac export fi for function if in local return then until while",
	},
	{
		names: "dockerfile docker containerfile", comment: "#", quotes: `"'`,
		keywords: "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN USER VOLUME WORKDIR",
	},
	{
		names: "sql psql mysql sqlite", comment: "--", block: [2]string{"/*", "*/"}, quotes: `"'`, named: '(', anyCase: true,
		keywords: "add alter and as asc begin by case column commit create default delete desc distinct drop else end exists foreign " +
			"from group having if in index inner insert into is join key left like limit not on or order primary references " +
			"returning select set table then union unique update values when where with",
	},
	{
		names: "lua haskell hs elm", comment: "--", quotes: `"`, named: '(',
		keywords: "and case class data do else elseif end for function if import in instance let local module not of or repeat " +
			"return then type until where while",
	},
	{names: "json jsonc json5 jsonl", comment: "//", quotes: `"`},
	{names: "yaml yml", comment: "#", quotes: `"'`, named: ':'},
	{names: "toml ini conf env properties hcl terraform tf nix", comment: "#", quotes: `"'`, long: []string{`"""`}, named: '='},
	{names: "css scss less", block: [2]string{"/*", "*/"}, quotes: `"'`, named: ':'},
	{names: "html xml svg vue svelte templ", block: [2]string{"<!--", "-->"}, quotes: `"`, named: '='},
}
