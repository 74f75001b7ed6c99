package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"tenon/internal/desktop"
	"tenon/internal/tui/styled"
)

// A canvas is what is known of the terminal: its size and its colours.
type canvas struct {
	width, height int
	theme         *styled.Theme

	depth styled.Depth
	// choice is the user's theme, and light what the background is taken to be.
	choice string
	light  bool
}

// profile keeps bold and dim under NO_COLOR.
func profile(env desktop.Env) colorprofile.Profile {
	if env.Get("NO_COLOR") != "" {
		return colorprofile.ASCII
	}
	if env.Get("TMUX") != "" && env.Get("COLORTERM") == "truecolor" { // tmux converts what its terminal cannot show
		return colorprofile.TrueColor
	}
	return max(colorprofile.Env(env), colorprofile.ASCII)
}

// newCanvas guesses the background, so that the first frame need not wait for the terminal to tell.
func newCanvas(o Options) canvas {
	colors := desktop.Env(o.Env).Get("COLORFGBG")
	c := canvas{light: strings.HasSuffix(colors, ";15") || strings.HasSuffix(colors, ";7")}
	c.depth = map[colorprofile.Profile]styled.Depth{
		colorprofile.ANSI: styled.Colors16, colorprofile.ANSI256: styled.Colors256, colorprofile.TrueColor: styled.TrueColor,
	}[profile(o.Env)]
	c.choose(o.Theme)
	return c
}

func (c *canvas) choose(theme string) {
	c.choice = theme
	c.theme = styled.NewTheme(theme == "light" || theme != "dark" && c.light, c.depth)
}

// learn takes in what the terminal says of itself.
func (c *canvas) learn(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		c.width, c.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		c.light = !msg.IsDark()
		c.choose(c.choice)
	case tea.ModeReportMsg:
		// On these answers Bubble Tea turns the mode on, and measures by it.
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			styled.MeasureClusters()
		}
	}
}

// inner is the width between the screen's margins.
func (c *canvas) inner() int { return max(1, c.width-2) }

func (c *canvas) paint(row styled.Line, width int) string {
	return c.theme.Paint(row.Text(), row.Fill, width)
}

// paintAll paints rows between the screen's margins.
func (c *canvas) paintAll(rows ...styled.Line) (painted []string) {
	for _, row := range rows {
		painted = append(painted, c.paint(row, c.inner()))
	}
	return painted
}

// view makes a screen of painted rows. If there are too many, the first ones are left out.
// The cursor's cell counts from the margin and the first row.
func (c *canvas) view(rows []string, cursor *tea.Cursor) tea.View {
	margin := strings.Repeat(" ", max(0, min(1, c.width-1)))
	excess := max(0, len(rows)-c.height)
	v := tea.View{AltScreen: true}
	if c.width > 0 && c.height > 0 {
		v.Content = margin + strings.Join(rows[excess:], "\n"+margin)
	}
	if cursor != nil && cursor.Y >= excess && v.Content != "" {
		v.Cursor = tea.NewCursor(min(cursor.X+len(margin), c.width-1), cursor.Y-excess)
	}
	return v
}

func line(text styled.Text) styled.Line { return styled.Line{Body: text} }

// rule returns a horizontal line with texts set into it, near its ends.
func rule(left, right styled.Text, width int) styled.Text {
	if right != nil {
		right = append(styled.Spaces(1), right...)
	}
	if left != nil {
		left = left.Head(width-right.Width()-1).Add(styled.Plain, " ")
	}
	return append(left.Add(styled.Faint, strings.Repeat("─", max(0, width-left.Width()-right.Width()))), right...)
}
